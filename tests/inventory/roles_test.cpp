#include <map>

#include "support/run.hpp"
#include "support/text.hpp"

namespace topo::test {
namespace {

/// Each port's role by its name, with a star if no library is offered it.
std::map<std::string, std::string> rolesOn(const FakeMachine& machine) {
  std::map<std::string, std::string> roles;
  const auto text = detect(machine, "-f inventory").out;
  CHECK(run("dump - -f inventory", text).out == text);
  const auto inventory = nlohmann::json::parse(text);
  for (const auto& nic : inventory["nics"]) {
    for (const auto& port : nic["ports"]) roles[port["name"]] = port["role"];
    for (const auto& port : nic.value("other_ports", nlohmann::json::array()))
      roles[port["name"].get<std::string>() + '*'] = port["role"];
  }
  return roles;
}

TEST_CASE("a device without verbs beside an adapter's own is a plane, and no net", "[inventory]") {
  FakeMachine machine;
  machine.addNode();
  const auto plain = detect(machine).out;
  for (const int port : {1, 2, 3, 4})
    machine.addRdmaPort("0000:14:00.0", "plane0", port, "200 Gb/sec (1X XDR)");
  CHECK(rolesOn(machine)["plane0"] == "jobs");
  machine.addVerbs({"mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"});
  CHECK(rolesOn(machine)["plane0*"] == "plane");
  CHECK(detect(machine).out == plain);
}

TEST_CASE("representors are no nets", "[inventory]") {
  FakeMachine machine;
  machine.addNode();
  machine.addFunction("pci0000:70", "0000:70:00.0", kEthernet);
  machine.addInterface(machine.directoryOf("0000:70:00.0"), "eth0", 1000);
  machine.write("sys/class/net/eth0/phys_port_name", "p0\n");
  const auto plain = detect(machine).out;
  machine.addInterface(machine.directoryOf("0000:70:00.0"), "eth0_1", 1000);
  machine.write("sys/class/net/eth0_1/phys_port_name", "pf0vf1\n");
  for (int port = 1; port <= 12; ++port) {
    machine.addRdmaPort("0000:14:00.0", "mlx5_0", port);
    machine.setPort("mlx5_0", "link_layer", "Ethernet", port);
    if (port > 4) machine.takePortDown("mlx5_0", port);
  }
  auto roles = rolesOn(machine);
  CHECK(roles["mlx5_0"] == "jobs");
  CHECK(roles["mlx5_0*"] == "representor");
  CHECK(roles["eth0"] == "management");
  CHECK(roles["eth0_1*"] == "representor");
  CHECK(detect(machine).out == plain);
}

TEST_CASE("sockets use a bond, and not its members", "[inventory]") {
  FakeMachine machine;
  machine.addCpus(1);
  for (const std::string number : {"0", "1"}) {
    machine.addFunction("pci0000:70", "0000:70:00." + number, kEthernet);
    machine.addInterface(machine.directoryOf("0000:70:00." + number), "eth" + number, 1000);
  }
  machine.addInterface("sys/devices/virtual", "uplink", 2000);
  machine.write("sys/class/net/bonding_masters", "uplink\n");
  machine.write("sys/class/net/uplink/bonding/slaves", "eth0 eth1\n");
  CHECK(rolesOn(machine) == std::map<std::string, std::string>{{"uplink", "management"},
                                                               {"eth0*", "bond-member"},
                                                               {"eth1*", "bond-member"}});
  CHECK(occurrences(detect(machine).out, R"(state="bonded")") == 2);
  CHECK_THAT(detect(machine, "-f tree").out, says("uplink  2 Gb/s, a bond of two 1 Gb/s ports"));
}

TEST_CASE("the product data tell the functions that manage NVSwitches", "[inventory]") {
  FakeMachine machine;
  machine.addNode();
  for (const std::string number : {"0", "1", "2", "3"}) {
    machine.addFunction("pci0000:70", "0000:70:00." + number, kAdapter);
    machine.addRdmaPort("0000:70:00." + number, "mlx5_1" + number, 1, "100 Gb/sec (2X HDR)");
  }
  CHECK(rolesOn(machine)["mlx5_12"] == "jobs");
  machine.set("0000:70:00.0", "vpd", "SN-MT2400X00001 VA:MLX:MN=MLNX:SMDL=SW_MNG:MODL=C7010Z");
  CHECK(rolesOn(machine)["mlx5_12"] == "switch-management");
  CHECK(rolesOn(machine)["mlx5_1"] == "jobs");
  CHECK_THAT(run("snapshot --sysroot " + machine.root()).out, says("SW_MNG") && !says("MT2400X00001"));
}

}  // namespace
}  // namespace topo::test
