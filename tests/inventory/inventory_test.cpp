#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/elements.hpp"
#include "support/inventories.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "topo/inventory/names.hpp"

namespace topo::test {
namespace {

TEST_CASE("a topology becomes typed values", "[inventory]") {
  const auto node = inventoryIn(kRcclFile);
  REQUIRE(node.devices.size() == 4);
  const auto& gpu = node.devices[2];
  CHECK(describe(node, gpu) == "GPU 0000:1b:00.0");
  CHECK(gpu.number == 1);
  CHECK(node.parentOf(gpu)->kind == DeviceKind::Switch);
  CHECK(node.nodeOf(gpu).cpus->list() == "0-7");
  CHECK(gpu.currentLink().str() == "Gen5 x16");
  CHECK(gpu.accelerator->computeUnits == 304);
  CHECK_FALSE(gpu.accelerator->capability);
  CHECK(gpu.accelerator->links.at(0).peer == 1);
  CHECK(node.portsOf(node.devices[3]).at(0)->megabits == 400000);
  CHECK_FALSE(gpu.hasDriver);
  CHECK(inventoryIn(replacedAll(kRcclFile, "304", "94")).devices[1].accelerator->capability == 94);
}

TEST_CASE("functions of one slot are one physical device, but a repeated address is not", "[inventory]") {
  const auto node =
      inventoryIn(nodeWith(R"(<pci busid="0000:01:00.0" class="0x03"/><pci busid="0000:01:00.1" class="0x03"/>
      <pci busid="0000:01:00.2" class="0x02"/><pci busid="0000:01:01.0" class="0x03"/><pci busid="0000:01:01.0" class="0x03"/>
      <pci busid="0000:02:00.0"><gpu dev="0" mlopart="0"/><gpu dev="0" mlopart="1"/></pci>)"));
  std::vector<std::size_t> physical;
  physical.reserve(node.devices.size());
  for (const auto& device : node.devices) physical.push_back(device.physical);
  CHECK(physical == std::vector<std::size_t>{0, 0, 2, 3, 4, 5, 5});
  CHECK(node.devices[1].isPartition());
  CHECK_FALSE(node.devices[3].isPartition());
}

TEST_CASE("stated numbers stay, and each host has its own", "[inventory]") {
  const auto numbers = [](const std::string& xml) {
    std::string text;
    for (const auto& device : inventoryIn(xml).devices) text += std::to_string(*device.number);
    return text;
  };
  const auto gpu = [](int bus, const std::string& dev) {
    return fmt::format(R"(<pci busid="0000:0{}:00.0"><gpu {}/></pci>)", bus, dev);
  };
  CHECK(numbers(nodeWith(gpu(1, "") + gpu(2, "dev='4'") + gpu(3, "dev='2'"))) == "542");
  CHECK(numbers(nodeWith(gpu(2, "dev='4'") + gpu(1, "dev='4'"))) == "10");
  CHECK(numbers(nodeWith(gpu(1, "dev='4'") + "</cpu><cpu host_hash='0x2'>" + gpu(1, "dev='4'"))) == "44");
}

TEST_CASE("a port's role follows its speed, or its model's", "[inventory]") {
  const auto nic = [](int bus, const std::string& device, const std::string& net) {
    return fmt::format(R"(<pci busid="0000:0{}:00.0" device="{}"><nic><net {}/></nic></pci>)", bus, device,
                       net);
  };
  const auto node =
      inventoryIn(nodeWith(nic(1, "0x1021", "speed='400000'") + nic(2, "0x1021", "speed='10000'") +
                           nic(3, "0x1521", "speed='1000'") + nic(4, "0x1522", "port='0'") +
                           nic(5, "0x1523", "port='1' state='down'")));
  std::vector<PortRole> roles;
  roles.reserve(node.ports.size());
  for (const auto& port : node.ports) roles.push_back(port.role);
  using enum PortRole;
  CHECK(roles == std::vector{Jobs, Jobs, Management, Management, Jobs});
  CHECK_FALSE(node.servesJobs(node.devices[4]));
}

TEST_CASE("a CPU's family is Linux's, whichever numbering the file has", "[inventory]") {
  for (const char* family : {"175", "25"}) {
    const auto node = inventoryIn(replaced(kNcclFile, R"(GenuineIntel" familyid="6)",
                                           R"(AuthenticAMD" familyid=")" + std::string(family)));
    CHECK(describe(node.numaNodes[0].cpu) == "AuthenticAMD family 25 model 143");
  }
}

}  // namespace
}  // namespace topo::test
