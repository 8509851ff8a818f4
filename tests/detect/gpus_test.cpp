#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("each AMD GPU has its own values, in bus order and in the release's terms", "[detect]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.addKfd({"0000:23:00.0", "0000:13:00.0"});
  const auto properties = FakeMachine::kfdNode(0) + "/properties";
  machine.write(properties, replaced(replaced(machine.read(properties), "90402", "90010"), "1216", "416"));
  CHECK_THAT(detect(machine).out, says(R"(<gpu number="0" sm="304" gcn="gfx942" arch="38911" rank="0")") &&
                                      says(R"(<gpu number="1" sm="104" gcn="gfx90a" arch="38911" rank="1")"));
  CHECK_THAT(detect(machine, "--for sccl").out, says(R"(sm="94" gcn="gfx942")"));
  CHECK_THAT(detect(machine, "--for rccl-2.17").out, says(R"(sm="90" gcn="910")"));
  CHECK_THAT(detect(machine, "--for nccl").out, !says("<gpu"));
}

TEST_CASE("XGMI counts come from bandwidths, and routes of several hops are no links", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  const auto change = [&](int peer, const char* from, const char* to) {
    const auto file = FakeMachine::kfdNode(0) + "/io_links/" + std::to_string(peer) + "/properties";
    machine.write(file, replaced(machine.read(file), from, to));
  };
  change(1, "max_bandwidth 64000", "max_bandwidth 256000");
  change(2, "weight 15", "weight 30");
  change(3, "min_bandwidth 64000", "min_bandwidth 0");
  CHECK_THAT(detect(machine).out, says(R"(9e13">
          <xgmi target="0000:23:00.0" count="4" tclass="0x120000"/>
          <xgmi target="0000:43:00.0" count="1" tclass="0x120000"/>
        </gpu>)"));
}

TEST_CASE("partitions are siblings with their GPU's attributes", "[detect]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.addKfd({"0000:13:00.0", "0000:13:00.1", "0000:23:00.0"});
  const auto xml = detect(machine).out;
  CHECK_THAT(xml, says("\n      <pci busid=\"0000:13:00.1\" class=\"0x120000\" vendor=\"0x1002\""));
  CHECK(occurrences(xml, R"(<xgmi target="0000:13:00.1" count="1" tclass="0x120000"/>)") == 2);
}

TEST_CASE("a GPU that a container cannot read is a bare leaf without links to it", "[detect]") {
  FakeMachine machine;
  machine.addNode();
  machine.remove(FakeMachine::kfdNode(1) + "/properties");
  const auto outcome = detect(machine);
  CHECK(occurrences(outcome.out, "<gpu ") == 3);
  CHECK(occurrences(outcome.out, "0000:23:00.0") == 1);
  CHECK_THAT(outcome.err, says("1 GPU not visible here, and written as a bare <pci>: 0000:23:00.0"));
}

TEST_CASE("a simulated SoC's counts come from its platform file, else from the table", "[detect]") {
  FakeMachine machine;
  machine.addNode(kAscendNpu);
  CHECK_THAT(detect(machine, "--simulate-soc 950PR_950z").out,
             says(R"(<npu dev="3" ai_cores="8" vector_cores="16" simulated="Ascend950PR_950z"/>)"));
  machine.write(
      "usr/local/Ascend/ascend-toolkit/latest/aarch64-linux/data/platform_config/Ascend950PR_950z.ini",
      "[version]\nai_core_cnt=1\n[SoCInfo]\r\nai_core_cnt=4\r\nvector_core_cnt = 8\r\nmemory_size=\r\n");
  CHECK_THAT(detect(machine, "--simulate-soc Ascend950PR_950z").out,
             says(R"(ai_cores="4" vector_cores="8")"));
  CHECK_THAT(
      run("detect --sysroot - --simulate-soc 950PR_950z", run("snapshot --sysroot " + machine.root()).out)
          .out,
      says("ai_cores=\"4\""));
  const auto unlisted = detect(machine, "--simulate-soc Ascend910b5");
  CHECK_THAT(unlisted.out, says("<npu dev=\"0\"/>"));
  CHECK_THAT(unlisted.err, says("near names: Ascend910B1, Ascend910B2"));
}

}  // namespace
}  // namespace topo::test
