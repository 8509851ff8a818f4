#include "topo/inventory/machine_facts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/accelerator_facts.hpp"
#include "topo/inventory/bridges.hpp"
#include "topo/inventory/host_facts.hpp"
#include "topo/inventory/port_facts.hpp"
#include "topo/machine/installed_library.hpp"
#include "topo/machine/sysfs/nameplates.hpp"
#include "topo/machine/sysfs/network.hpp"
#include "topo/machine/sysfs/processors.hpp"
#include "topo/machine/sysfs/wear.hpp"

namespace topo {
namespace {

/// Null for a later partition, which has an address but no function, and for what the machine lacks.
const PciFunction* functionOf(const PciBus& bus, const Device& device) {
  const auto found = device.id ? bus.find(*device.id) : bus.end();
  return found != bus.end() && found->second.kind() == device.kind ? &found->second : nullptr;
}

/// The kernel gives every function a `uevent`, so a directory without one is from a capture that kept only
/// some files.
bool isTrimmed(const Machine& machine, const PciFunction& function) {
  const auto entries = machine.list(function.path());
  return !entries.empty() && std::ranges::count(entries, "uevent") == 0;
}

void addDrivers(Inventory& node, const PciBus& bus, const Machine& machine) {
  std::vector<Device*> endpoints;
  for (auto& device : node.devices) {
    const auto* function = device.kind != DeviceKind::Switch ? functionOf(bus, device) : nullptr;
    if (function == nullptr) continue;
    device.driver = function->driver();
    endpoints.push_back(&device);
  }
  // Some captures keep no driver links. There, a device that a driver describes has one.
  const bool showsDrivers =
      std::ranges::any_of(endpoints, [](const Device* device) { return device->driver.has_value(); });
  for (auto* device : endpoints) {
    device->hasDriver = device->driver || (!showsDrivers && device->isDescribed());
    if (!showsDrivers && !device->isDescribed() && isTrimmed(machine, *functionOf(bus, *device)))
      device->hasDriver.reset();
  }
}

void addFunctionFacts(Device& device, const PciFunction& function, const Machine& machine) {
  device.isOnRequestOnly = device.kind != DeviceKind::Switch && function.hasVisibleParent();
  // A link that seems to run above its maximum has an end that is emulated or does not answer.
  const auto now = function.currentLink().link();
  if (now.generation && now.generation == device.maximumLink.generation)
    device.trainedLink.generation = now.generation;
  // A guest may not see the port, and so not the maximum. The lanes in use can still be set beside others.
  if (now.lanes && now.lanes == device.maximumLink.lanes.value_or(*now.lanes))
    device.trainedLink.lanes = now.lanes;
  device.isAsleep = function.isAsleep();
  const auto errors = readBusErrors(function);
  device.busErrors = errors.uncorrected;
  device.correctedBusErrors = errors.corrected;
  if (!device.computes()) return;
  device.iommu = readIommuMode(machine, function);
  device.firmware = unlessEmpty(function.value("vbios_version", Need::Detail));
}

void addPeerMemory(Inventory& node, const std::vector<NetworkPort>& ports, const Machine& machine) {
  const auto gpu = std::ranges::find_if(node.devices, [](const auto& device) {
    return device.kind == DeviceKind::Gpu && vendorOf(device.ids) != nullptr && device.accelerator;
  });
  if (gpu != node.devices.end() && hasRdma(ports))
    node.peerMemory = readPeerMemory(machine, vendorOf(gpu->ids)->id);
}

void addAvailability(Inventory& node, const PciBus& bus, const Machine& machine) {
  std::map<std::uint32_t, Unlisted> byVendor;
  for (auto& device : node.devices) {
    const auto* function = functionOf(bus, device);
    if (function == nullptr || device.isOnRequestOnly) continue;
    if (const auto* vendor = device.computes() ? vendorOf(device.ids) : nullptr) {
      const auto [entry, isNew] = byVendor.try_emplace(vendor->id);
      auto& unlisted = entry->second;
      if (isNew) unlisted = findUnlisted(machine, bus, vendor->id);
      if (isNew && unlisted.failure) node.failedSources.push_back(*unlisted.failure);
      node.hidesDevices = node.hidesDevices || unlisted.hidesAny;
      if (unlisted.devices.contains(*device.id)) device.availability = unlisted.availability;
    } else if (device.kind == DeviceKind::Nic && device.ports.empty() &&
               device.availability == Availability::Usual) {
      device.availability = availabilityOfPortlessNic(machine, *function);
    }
    if (device.kind != DeviceKind::Switch && function->currentLink().isSilent)
      device.availability = Availability::Lost;
  }
}

/// Where the bus hides the GPUs, only NVML tells of them.
void addHiddenBus(Inventory& node, const PciBus& bus, const Machine& machine) {
  node.hidesBus = hidesGpus(bus);
  const auto& nvml = probeNamed("nvml");
  if (!node.hidesBus || !machine.wasAsked(nvml) || !mayHaveDevicesOf(machine, bus, nvml.vendor)) return;
  if (const auto& report = machine.report(nvml); report && !report->failure.empty())
    node.failedSources.push_back({SourceFailure::Kind::Failed, std::string(nvml.title), report->failure});
}

void addSockets(Inventory& node, const Machine& machine) {
  for (auto& [number, cores] : readSockets(machine, readNumaNodes(machine))) {
    if (!node.sockets) node.sockets.emplace();
    auto caches = readCaches(machine, cores);
    node.sockets->push_back({number, std::move(cores), std::move(caches)});
  }
}

}  // namespace

void addFactsForViews(Inventory& node, const Machine& machine) {
  addPartitionFacts(node, machine);
  addPortRoles(node, readNetworkPorts(machine), machine);
}

void addMachineFacts(Inventory& node, const Machine& machine) {
  const auto bus = readPciBus(machine);
  node.source = Inventory::Source::Machine;
  const auto ports = readNetworkPorts(machine);
  addPartitionFacts(node, machine);
  addPortRoles(node, ports, machine);
  addDrivers(node, bus, machine);
  for (auto& device : node.devices) {
    if (const auto* function = functionOf(bus, device)) addFunctionFacts(device, *function, machine);
  }
  addAvailability(node, bus, machine);
  addHiddenBus(node, bus, machine);
  addAcceleratorStates(node, bus, machine);
  addPortDetails(node, ports, machine);
  addPeerMemory(node, ports, machine);
  addSockets(node, machine);
  node.bridges = readBridgesOnDirectPaths(node, bus);
  node.unknownAccelerators = findUnknownAccelerators(bus);
  addHostFacts(node, machine);
  if (auto installed = findInstalledLibrary(machine, libraryOf(node.dialect))) {
    node.library = std::move(installed->release);
    node.libraryPath = std::move(installed->path);
  }
  node.unreadFiles.assign(machine.unreadFiles().begin(), machine.unreadFiles().end());
}

void addNameplates(Inventory& node, const Machine& machine) {
  node.model = readHostModel(machine);
  node.serial = readHostSerial(machine);
  const auto bus = readPciBus(machine);
  const auto slots = readSlots(machine);
  for (auto& device : node.devices) {
    const auto* function =
        device.kind != DeviceKind::Switch && device.isPhysical() ? functionOf(bus, device) : nullptr;
    if (function == nullptr) continue;
    if (!device.serial && device.availability != Availability::Lost)
      device.serial = readSerialNumber(machine, *function);
    // A card may have switches of its own, of which the first is in the slot. One with more behind it is the
    // server's.
    const auto isOfCard = [&](const Device& each) {
      return each.kind == DeviceKind::Switch || each.physical == device.index;
    };
    for (const auto* top = &device;
         top != nullptr && !device.slot && std::ranges::all_of(node.branchOf(*top), isOfCard);
         top = node.parentOf(*top)) {
      if (const auto slot = top->id ? slots.find(top->id->firstFunction()) : slots.end(); slot != slots.end())
        device.slot = slot->second;
    }
  }
}

void addRestOfBus(Inventory& node, const Machine& machine) {
  const auto bus = readPciBus(machine);
  std::set<BusId> listed;
  std::set<BusId> besideNics;
  for (auto& device : node.devices) {
    const auto function =
        device.id ? bus.find(device.isPartition() ? device.id->firstFunction() : *device.id) : bus.end();
    if (function == bus.end()) continue;
    listed.insert(function->first);
    if (device.kind == DeviceKind::Nic)
      besideNics.insert({device.id->firstOnBus(), device.id->firstFunction()});
    if (!device.parent) device.isNumaNodeInferred = function->second.numaNode() < 0;
  }
  auto& others = node.otherFunctions.emplace();
  for (const auto& [id, function] : bus) {
    if (listed.contains(id)) continue;
    auto& other = others.emplace_back(OtherFunction{id, function.ids().classCode});
    if (!besideNics.contains(id)) continue;
    other.maximumLink = function.maximumLink().link();
    other.numaNode = parseInteger(function.value("numa_node").value_or(""));
  }
}

void addModelNames(Inventory& node, const PciNames& names) {
  for (auto& device : node.devices) {
    if (!device.model) device.model = unlessEmpty(names.nameOf(device.ids));
  }
}

}  // namespace topo
