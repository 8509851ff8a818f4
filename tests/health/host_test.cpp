#include "support/run.hpp"

#include "support/patient.hpp"
#include "support/reported_gpus.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("a GPU with fewer compute units or less memory than its peers", "[health]") {
  const Patient node;
  for (const std::string bus : {"13", "23", "33"})
    node.set("0000:" + bus + ":00.0", "mem_info_vram_total", "206141652992");
  node.set("0000:43:00.0", "mem_info_vram_total", "206040000000");
  node.check(Exit::Clean, "--strict");
  node.write("good.json", detect(node, "-f inventory").out);
  node.set("0000:43:00.0", "mem_info_vram_total", "103079215104");
  const auto properties = FakeMachine::kfdNode(0) + "/properties";
  node.write(properties, replaced(node.read(properties), "simd_count 1216", "simd_count 608"));
  CHECK(node.findings("unlike-peers") ==
        "warning: GPU 0000:13:00.0 has 152 compute units where its peers have 304\n"
        "warning: GPU 0000:43:00.0 has 96 GiB of memory where its peers have 191.98 GiB\n");
  CHECK_THAT(node.check(Exit::Findings, "--expect good.json").out,
             says("the memory of GPU 0000:43:00.0 is 96 GiB instead of") && !says("unlike-peers"));
}

TEST_CASE("the host's own facts are recorded and compared, and unknown in an older inventory", "[health]") {
  const Patient node;
  node.write("older.json", detect(node, "-f inventory").out);
  const auto describeHost = [&](const std::string& version, const std::string& balancing,
                                const std::string& limit, const std::string& kibibytes) {
    node.write("sys/class/dmi/id/bios_version", version + "\n");
    node.write("sys/module/some_driver/version", version + "\n");
    node.write("proc/sys/kernel/numa_balancing", balancing + "\n");
    node.write("proc/self/limits",
               "Max open files 1024 1024 files\nMax locked memory   " + limit + "  unlimited  bytes\n");
    node.write("sys/devices/system/node/node0/meminfo", "Node 0 MemTotal:       534773760 kB\n");
    node.write("sys/devices/system/node/node1/meminfo", "Node 1 MemTotal:       " + kibibytes + " kB\n");
  };
  describeHost("2.1", "0", "unlimited", "536870912");
  node.check(Exit::Clean, "--strict --expect older.json");
  node.write("good.json", detect(node, "-f inventory").out);
  describeHost("1.9", "1", "65536", "469762048");
  const auto report = node.check(Exit::Clean).out;
  CHECK_THAT(report, says("[numa-balancing]") && says("may lock only 64 KiB") &&
                         says("NUMA node 1 has 448 GiB of memory where its peers have 510 GiB"));
  CHECK(shell("topo snapshot . --anonymize | topo check - | cut -d: -f2-", node.root()).out ==
        shell("topo check . | cut -d: -f2-", node.root()).out);
  CHECK_THAT(shell(Exit::Findings, "topo diff good.json .", node.root()).out,
             says("the BIOS of the host is 1.9 instead of 2.1") &&
                 says("the driver version of GPU 0000:13:00.0") && says("kernel.numa_balancing is on") &&
                 says("is 64 KiB instead of unlimited") &&
                 says("the memory of NUMA node 1 is 448 GiB instead of 512 GiB"));
}

TEST_CASE("a missing /dev/kfd is an error where /dev shows", "[health]") {
  const Patient node;
  node.write("dev/null", "");
  CHECK(node.findings("device-file-missing") == "error: /dev/kfd is missing, so no job can use the GPUs\n");
  node.write("dev/kfd", "");
  node.check(Exit::Clean, "--strict");
}

TEST_CASE("a tray of an NVLink domain needs an IMEX channel", "[health]") {
  ReportedGpus tray("0x2941");
  for (int gpu = 0; gpu < 4; ++gpu)
    tray[gpu].update({{"c2c_count", 5}, {"c2c_bw", 44712}, {"clique", "a:1"}});
  tray.check(Exit::Clean, "--strict");
  tray.snapshot()["directories"]["/dev"] = "null";
  CHECK_THAT(tray.check(Exit::Findings, "--strict"), says("there is no IMEX channel"));
  tray.snapshot()["directories"].update(
      {{"/dev", "null/nvidia-caps-imex-channels"}, {"/dev/nvidia-caps-imex-channels", "channel0"}});
  tray.check(Exit::Clean, "--strict");
}

TEST_CASE("a mesh that has split, and ports of which none opens, are errors", "[health]") {
  const Patient node;
  node.write("dev/null", "");
  node.write("dev/kfd", "");
  node.makeDirectory("sys/module/ib_core");
  CHECK_THAT(node.findings("port-unopenable"), says("warning: "));
  CHECK_THAT(node.findings("port-unopenable", "--expect good.xml"), says("error: "));
  for (const std::size_t low : {0U, 1U}) {
    for (const std::size_t high : {2U, 3U}) node.cutXgmiLink(low, high);
  }
  CHECK_THAT(node.findings("board-incomplete"), says("error: no GPU has more than 1 XGMI link"));
}

TEST_CASE("a socket without memory", "[health]") {
  const Patient node;
  node.addCores(2);
  node.write("sys/devices/system/node/node0/meminfo", "Node 0 MemTotal:       534773760 kB\n");
  node.write("sys/devices/system/node/node1/meminfo", "Node 1 MemTotal:       0 kB\n");
  CHECK_THAT(node.findings("unlike-peers"), says("warning: NUMA node 1 has 0 "));
}

}  // namespace
}  // namespace topo::test
