#include "topo/inventory/host_facts.hpp"

#include <map>

#include "topo/inventory/boards.hpp"
#include "topo/machine/sysfs/platform.hpp"

namespace topo {
namespace {

void addDriverVersions(Inventory& node, const Machine& machine) {
  std::map<std::string, Answer> versions;
  for (auto& device : node.devices) {
    if (!device.driver) continue;
    const auto [entry, isNew] = versions.try_emplace(*device.driver);
    if (isNew) entry->second = readDriverVersion(machine, *device.driver);
    device.driverVersion = entry->second;
  }
}

void addNumaMemory(Inventory& node, const Machine& machine) {
  constexpr std::int64_t kGibibyte = 1 << 30;
  for (auto& numaNode : node.numaNodes) {
    if (const auto bytes = numaNode.number ? readNumaMemory(machine, *numaNode.number) : std::nullopt)
      numaNode.memory = (*bytes + kGibibyte / 2) / kGibibyte * kGibibyte;
  }
}

void addDeviceFiles(Inventory& node, const Machine& machine) {
  const auto anyGpu = [&](const auto& fits) {
    return std::ranges::any_of(node.devices,
                               [&](const Device& each) { return each.accelerator && fits(each); });
  };
  if (anyGpu([](const Device& gpu) { return gpu.ids.vendor == kAmdVendor; }))
    node.hasKfd = hasDeviceFile(machine, "kfd");
  // The boards of other servers have a clique too, and keep it to themselves.
  if (hasC2c(node) && anyGpu([](const Device& gpu) { return gpu.accelerator->clique.has_value(); }))
    node.hasImexChannel = hasImexChannel(machine);
}

}  // namespace

void addHostFacts(Inventory& node, const Machine& machine) {
  node.isGuest = isGuest(machine);
  node.kernel = readKernelRelease(machine);
  node.bios = readBiosVersion(machine);
  node.balancesNuma = readNumaBalancing(machine);
  node.lockedMemory = readLockedMemoryLimit(machine);
  node.confinement = readConfinement(machine);
  addDriverVersions(node, machine);
  addNumaMemory(node, machine);
  addDeviceFiles(node, machine);
}

}  // namespace topo
