#include "support/run.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

std::string view(const FakeMachine& machine, const std::string& format) {
  return detect(machine, "-f " + format).out;
}

TEST_CASE("a sound node has no mark in any view", "[render]") {
  FakeMachine machine;
  machine.addNode();
  for (const char* format : {"tree", "matrix", "svg", "dot"})
    CHECK_THAT(view(machine, format), !says("!") && !says("narrow") && !says("missing"));
  CHECK_THAT(view(machine, "tree"), says("Instinct MI300X") && says("AuthenticAMD family 25 model 17"));
}

TEST_CASE("every view marks a down port, a slow one, a link that trained low and a missing one", "[render]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 6);
  machine.takePortDown("mlx5_2");
  machine.setPort("mlx5_3", "rate", "200 Gb/sec (4X HDR)");
  machine.set("0000:14:00.0", "current_link_width", "8");
  machine.cutXgmiLink(0, 1);
  for (const char* format : {"tree", "matrix", "svg", "dot"}) {
    INFO(format);
    CHECK_THAT(view(machine, format), says(" down") && says("200 Gb/s (slow)") && says("48, now 24") &&
                                          says("4 XGMI links to 4 peers (1 missing)"));
  }
  CHECK_THAT(view(machine, "matrix"), says("GPU0  X      PHB!   XGMI1") &&
                                          says("mlx5_0 (PIX, 48, now 24 GB/s)") &&
                                          says("! port mlx5_2: down"));
  CHECK_THAT(view(machine, "svg"), says("stroke-dasharray") && says("XGMI missing"));
}

TEST_CASE("an uplink is marked if it is emulated, but not if it is slower by design", "[render]") {
  const auto uplink = [](const std::string& link) {
    return replaced(kNcclFile, R"(32.0 GT/s PCIe" link_width="16)", link);
  };
  CHECK_THAT(run("dump - -f tree", uplink(R"(16.0 GT/s PCIe" link_width="16)")).out, !says("narrow"));
  CHECK_THAT(run("dump - -f tree", uplink(R"(2.5 GT/s PCIe" link_width="1)")).out, says("Gen1 x1 (narrow)"));
  CHECK_THAT(run("dump - -f svg", uplink(R"(2.5 GT/s PCIe" link_width="1)")).out,
             says(">Gen1 x1 (narrow) !<") && says("NVLink x6"));
}

TEST_CASE("what is unknown is shown as unknown", "[render]") {
  const auto unknown = replacedAll(kNcclFile, "32.0 GT/s PCIe", "");
  CHECK_THAT(run("dump - -f tree", unknown).out, says("x16, speed unknown"));
  CHECK_THAT(run("dump - -f matrix", unknown).out,
             says("(PIX, speed unknown)") && !says("left to detection"));
  CHECK_THAT(run("trim - --template -f matrix", kNcclFile).out, says("GPU links are left to detection"));
}

}  // namespace
}  // namespace topo::test
