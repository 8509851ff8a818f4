#include <fmt/format.h>

#include <sstream>

#include "support/elements.hpp"
#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("the tree and the matrix", "[render]") {
  CHECK(run("dump - -f tree", kNcclFile).out == R"(<stdin>  2 NUMA nodes, 2 GPUs, 1 NIC
├─ NUMA node 0  CPUs 0-7  GenuineIntel family 6 model 143
│  └─ switch  0000:10:00.0  Gen5 x16
│     ├─ GPU 0  0000:1a:00.0  Gen5 x16  sm_90  6 NVLinks to 1 peer
│     ├─ GPU 1  0000:1b:00.0  Gen5 x16  sm_90  6 NVLinks to 1 peer
│     └─ NIC  0000:1c:00.0  Gen5 x16
│        └─ mlx5_0  400 Gb/s  GPUDirect
└─ NUMA node 1  CPUs 8-15  GenuineIntel family 6 model 143
)");
  CHECK_THAT(run("dump - -f matrix", kNcclFile).out, says(R"(      GPU0  GPU1  NIC0
GPU0  X     NVL6  PIX
GPU1  NVL6  X     PIX

      Bus id        NUMA  CPUs  Nearest NICs
GPU0  0000:1a:00.0  0     0-7   mlx5_0 (PIX, 48 GB/s)
)") && says("PIX  through one PCIe switch"));
  CHECK_THAT(run("dump - -f tree", sourceFile("share/examples/node.xml")).out, says("ConnectX-7"));
}

TEST_CASE("the matrix stays narrow with 63 partitions and 32 NICs", "[render]") {
  std::string devices;
  for (int i = 0; i < 63; ++i)
    devices += fmt::format(R"(<pci busid="0000:{:02x}:00.{}" class="0x120000"/>)", i / 8, i % 8);
  for (int i = 0; i < 32; ++i)
    devices += fmt::format(R"(<pci busid="0001:{:02x}:00.0" class="0x020000"/>)", i);
  const auto matrix = run("dump - -f matrix", nodeWith(devices, 2)).out;
  CHECK_THAT(matrix, says("GPU56-62") && says("NIC31"));
  std::istringstream lines(matrix);
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= 132);
}

TEST_CASE("names stay text in every view", "[render]") {
  const Scratch scratch;
  scratch.write("f.xml", replaced(kNcclFile, "mlx5_0", "&lt;b&gt;&quot;&amp;amp;\\N&#27;[2J&#10;\xff"));
  for (const std::string format : {"json", "tree", "paths", "matrix", "svg", "dot"}) {
    CHECK_THAT(shell("topo dump f.xml -f " + format, scratch.root()).out,
               says("[2J") && !says("\x1b") && !says("\xff"));
  }
  const std::string shown = "&lt;b&gt;&quot;&amp;amp;\\N\\x1b[2J\\n\\xff";
  CHECK_THAT(shell("topo dump f.xml -f svg | tee f.svg && xmllint --noout f.svg", scratch.root()).out,
             says(shown));
  CHECK_THAT(shell("topo dump f.xml -f dot | dot -Tsvg", scratch.root()).out, says(shown));
}

TEST_CASE("NPUs appear wherever GPUs do", "[render]") {
  const Scratch scratch;
  const auto xml = replacedAll(replacedAll(replacedAll(kRcclFile, "gpu", "npu"), "xgmi", "hccs"),
                               "gcn=\"gfx942\"", R"(soc="Ascend910B3" ai_cores="20")");
  scratch.write("a.xml", xml);
  const auto shown = [&](const std::string& command) { return shell(command, scratch.root()).out; };
  CHECK_THAT(shown("topo dump a.xml -f tree"),
             says("NPU 1  0000:1b:00.0  Gen5 x16  Ascend910B3, 20 AI cores  6 HCCS links to 1 peer"));
  CHECK_THAT(shown("topo dump a.xml -f matrix"), says("NPU0  X      HCCS6  PIX"));
  CHECK_THAT(shown("topo dump a.xml -f svg"), says(">NPU 1<") && says("HCCS"));
  CHECK_THAT(shown("topo trim a.xml --gpus 0 | tee b.xml"), !says("hccs"));
  CHECK_THAT(shell(Exit::Findings, "topo diff a.xml b.xml", scratch.root()).out,
             says("\n  NPU 0000:1b:00.0 is missing [missing]\n\n"));
}

TEST_CASE("colour appears only on a terminal", "[render]") {
  const Scratch scratch;
  scratch.write("f.xml", kNcclFile);
  const auto onTerminal = [&](const std::string& variables, const std::string& command) {
    return shell(fmt::format("TERM=xterm {} python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' topo {}",
                             variables, command),
                 scratch.root())
        .out;
  };
  CHECK_THAT(onTerminal("", "dump f.xml -f tree"), says("\x1b[32mGPU 0"));
  CHECK_THAT(onTerminal("NO_COLOR=1", "dump f.xml -f tree"), says("GPU 0") && !says("\x1b"));
  CHECK_THAT(onTerminal("", "diff f.xml f.xml"), says("topo: read 1 host"));
  CHECK(shell("topo diff f.xml f.xml", scratch.root()).err.empty());
}

}  // namespace
}  // namespace topo::test
