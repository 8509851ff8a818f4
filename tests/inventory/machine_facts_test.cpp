#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "support/run.hpp"
#include "topo/detect/detect.hpp"
#include "topo/machine/pci_names.hpp"

namespace topo::test {
namespace {

Inventory inventoryOfTree(const FakeMachine& machine, Listing listing = Listing::Usual) {
  Remarks remarks;
  return inventoryOf(Machine::at(machine.root()), listing, remarks);
}

TEST_CASE("a machine tells what no topology file holds, and the rest stays unknown", "[inventory]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  const auto bare = inventoryOfTree(machine);
  CHECK_FALSE(bare.sockets);
  CHECK_FALSE(bare.devices[1].computeMode);
  CHECK_FALSE(bare.bridges->at(0).redirects);
  CHECK(bare.devices[1].iommu == IommuMode::Unknown);

  machine.set("0000:13:00.0", "current_compute_partition", "SPX");
  machine.set("0000:13:00.0", "iommu_group/type", "identity");
  machine.write("sys/class/infiniband/mlx5_0/fw_ver", "28.39.1002\n");
  for (int cpu = 0; cpu < 16; ++cpu) {
    const auto directory = fmt::format("sys/devices/system/cpu/cpu{}/topology/", cpu);
    machine.write(directory + "physical_package_id", std::to_string(cpu / 8));
    machine.write(directory + "thread_siblings_list", fmt::format("{}-{}", cpu / 2 * 2, cpu / 2 * 2 + 1));
  }
  const auto node = inventoryOfTree(machine);
  const auto& gpu = node.devices[1];
  CHECK(std::tie(gpu.computeMode, gpu.firmware, gpu.driver) == std::tuple("SPX", "113-TEST", "some_driver"));
  CHECK(gpu.accelerator->renderNode == 128);
  CHECK(gpu.iommu == IommuMode::Passthrough);
  CHECK(gpu.trainedLink.str() == "Gen5 x16");
  CHECK(node.devices[2].firmware == "28.39.1002");
  CHECK(node.ports[0].linkLayer == "InfiniBand");
  CHECK(node.peerMemory == PeerMemory::AsClient);
  CHECK(node.sockets->at(1).cores.at(3).list() == "14-15");
}

TEST_CASE("software interfaces are listed on request, and take no number", "[inventory]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  CHECK(inventoryOfTree(machine).ports.size() == 2);
  const auto node = inventoryOfTree(machine, Listing::WithVirtualOnes);
  const auto loopback = std::ranges::find(node.ports, "lo", &Port::label);
  REQUIRE(loopback != node.ports.end());
  CHECK(loopback->isOnRequestOnly);
  CHECK_FALSE(loopback->libraryNumber);
}

TEST_CASE("an accelerator of an unknown vendor is named, but a server's own co-processor is not",
          "[inventory]") {
  FakeMachine machine;
  machine.addNode(kAmdGpu, 2);
  machine.addFunction("0000:12:01.0", "0000:15:00.0", {"0x0b4000", "0x8086", "0x37c8"});
  CHECK(inventoryOfTree(machine).unknownAccelerators.empty());
  machine.addFunction("0000:12:01.0", "0000:16:00.0", {"0x120000", "0x1da3", "0x1020"});
  CHECK_THAT(detect(machine).err,
             says("left out 1 accelerator of a vendor that topo does not know: 0000:16:00.0"));
}

TEST_CASE("a recent GPU has its name without any pci.ids", "[inventory]") {
  CHECK(PciNames().nameOf({0x120000, kAmdVendor, 0x74a1}) == "Instinct MI300X");
}

}  // namespace
}  // namespace topo::test
