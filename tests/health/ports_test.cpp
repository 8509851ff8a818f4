#include "support/run.hpp"

#include "support/patient.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

TEST_CASE("an adapter whose firmware is dead is an error, and the rest is still checked", "[health]") {
  const Patient node;
  node.set("0000:13:00.0", "current_link_width", "8");
  auto snapshot = run("snapshot " + node.root()).json();
  for (const std::string file : {"state", "rate"}) {
    snapshot["files"].erase("/sys/class/infiniband/mlx5_1/ports/1/" + file);
    snapshot["failures"]["/sys/class/infiniband/mlx5_1/ports/1/" + file] = std::to_string(ENOLINK);
  }
  CHECK_THAT(run(Exit::Findings, "check -", snapshot.dump()).out,
             says("error: NIC 0000:24:00.0 is lost, with port mlx5_1") && says("[link-degraded]") &&
                 !says("[port-down]"));
  const auto detected = run("detect -", snapshot.dump());
  CHECK_THAT(detected.err, says("port mlx5_1 does not answer"));
  CHECK(occurrences(detected.out, R"(state="down")") == 1);
}

TEST_CASE("an uncabled onboard port with RDMA drains nothing, unless the good node has it up", "[health]") {
  for (const std::string chip : {"0x16d8", "0x1750"}) {
    Patient node;
    for (const std::string function : {"0", "1"}) {
      node.addFunction("pci0000:50", "0000:51:00." + function,
                       {"0x020000", "0x14e4", chip, "8.0 GT/s PCIe", 8});
      node.addRdmaPort("0000:51:00." + function, "bnxt_re" + function, 1, "10 Gb/sec");
    }
    node.takePortDown("bnxt_re1");
    node.check(Exit::Clean, "--strict");
    node.write("sound.xml", detect(node).out);
    node.takePortDown("bnxt_re0");
    CHECK(node.findings("port-down", "--expect sound.xml") ==
          "error: port bnxt_re0 is down\nnote: port bnxt_re1 is down\n");
  }
}

TEST_CASE("dead ports are excused only if the good node has those very ports down", "[health]") {
  const Patient node;
  for (int port = 0; port < 4; ++port) node.takePortDown("mlx5_" + std::to_string(port));
  node.write("dead.xml", detect(node).out);
  node.check(Exit::Clean, "--expect dead.xml");
  node.check(Exit::Findings, "--expect good.xml");
}

TEST_CASE("both generations of Slingshot tell their speed", "[health]") {
  for (const auto& [file, value] :
       {std::pair("port/0/link/speed", "bs200G"), std::pair("port/speed", "BS_200G"),
        std::pair("properties/speed", "200000")}) {
    FakeMachine machine;
    machine.addCpus(1);
    machine.write(std::string("sys/class/cxi/cxi0/device/") + file, value);
    CHECK_THAT(detect(machine).out, says(R"(speed="200000")"));
  }
}

TEST_CASE("a fast EFA that says 100 Gb/s gets a note", "[health]") {
  Patient node;
  node.addFunction("pci0000:50", "0000:51:00.0", {"0x020000", "0x1d0f", "0xefa2"});
  node.addRdmaPort("0000:51:00.0", "rdmap81s0", 1, "100 Gb/sec");
  CHECK_THAT(node.findings("port-slow"), says("note: the driver says 100 Gb/s of rdmap81s0"));
}

}  // namespace
}  // namespace topo::test
