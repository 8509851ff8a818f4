#include "topo/inventory/machine_facts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/bridges.hpp"
#include "topo/machine/network.hpp"
#include "topo/machine/processors.hpp"

namespace topo {
namespace {

/// Null for a later partition, which has an address but no function, and for what the machine lacks.
const PciFunction* functionOf(const PciBus& bus, const Device& device) {
  const auto found = device.id ? bus.find(*device.id) : bus.end();
  return found != bus.end() && found->second.kind() == device.kind ? &found->second : nullptr;
}

std::optional<std::string> unlessEmpty(const Answer& answer) {
  return answer == "" ? std::nullopt : answer;
}

/// Calls `visit` with each accelerator and what a probe that detection asked says of it.
void forEachReport(Inventory& node, const Machine& machine, const auto& visit) {
  for (auto& device : node.devices) {
    const auto* vendor = vendorOf(device.ids);
    for (const auto& probe : allProbes()) {
      if (!device.accelerator || vendor == nullptr || probe.vendor != vendor->id || !machine.wasAsked(probe))
        continue;
      const auto& report = machine.report(probe);
      if (!report) continue;
      const auto found = std::ranges::find(report->devices, device.id, &ProbedDevice::id);
      if (found != report->devices.end()) visit(device, *found);
    }
  }
}

void addDrivers(Inventory& node, const PciBus& bus) {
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
  for (auto* device : endpoints)
    device->hasDriver = device->driver || (!showsDrivers && device->isDescribed());
}

void addFunctionFacts(Device& device, const PciFunction& function, const Machine& machine) {
  device.isOnRequestOnly = device.kind != DeviceKind::Switch && function.hasVisibleParent();
  // A link that seems to run above its maximum has an end that is emulated or does not answer.
  const auto now = function.currentLink().link();
  if (now.generation && now.generation == device.maximumLink.generation)
    device.trainedLink.generation = now.generation;
  if (now.lanes && now.lanes == device.maximumLink.lanes) device.trainedLink.lanes = now.lanes;
  if (!device.computes()) return;
  device.iommu = readIommuMode(machine, function);
  device.firmware = unlessEmpty(function.value("vbios_version", Need::Detail));
}

void addPortFacts(Inventory& node, const Machine& machine) {
  const auto ports = readNetworkPorts(machine);
  std::map<std::pair<std::string, std::optional<std::int64_t>>, const NetworkPort*> byName;
  for (const auto& port : ports) byName.try_emplace({port.name, port.number}, &port);
  for (auto& port : node.ports) {
    // A topology may leave a port's number to the library; it is then the adapter's first.
    const auto found = byName.lower_bound({port.name.value_or(""), port.number});
    if (found == byName.end() || found->first.first != port.name) continue;
    const auto& real = *found->second;
    port.number = real.number;
    port.linkLayer = unlessEmpty(real.linkLayer);
    port.isUp = !real.isDown;
    port.isOnRequestOnly = real.isOnRequestOnly() && !port.libraryNumber;
    if (port.device && real.kind == PortKind::Rdma)
      node.devices[*port.device].firmware = unlessEmpty(readAdapterFirmware(machine, real.name));
  }
  // A virtual function that was asked for is listed like any other device.
  for (const auto& port : node.ports) {
    if (port.device && !port.isOnRequestOnly) node.devices[*port.device].isOnRequestOnly = false;
  }
  const auto gpu = std::ranges::find_if(node.devices, [](const auto& device) {
    return device.kind == DeviceKind::Gpu && vendorOf(device.ids) != nullptr;
  });
  if (gpu != node.devices.end() && hasRdma(ports))
    node.showsPeerMemory = showsGpuDirect(machine, vendorOf(gpu->ids)->id);
}

void addSockets(Inventory& node, const Machine& machine) {
  for (auto& [number, cores] : readSockets(machine, readNumaNodes(machine))) {
    if (!node.sockets) node.sockets.emplace();
    node.sockets->push_back({number, std::move(cores)});
  }
}

}  // namespace

void addPartitionFacts(Inventory& node, const Machine& machine) {
  forEachReport(node, machine, [](Device& device, const ProbedDevice& probed) {
    device.accelerator->renderNode = probed.renderNode;
  });
  for (auto& device : node.devices) {
    if (device.kind != DeviceKind::Gpu || !device.isPhysical() || !device.id) continue;
    const auto directory = "/sys/bus/pci/devices/" + device.id->firstFunction().str();
    device.computeMode = unlessEmpty(machine.value(directory + "/current_compute_partition", Need::Detail));
    device.memoryMode = unlessEmpty(machine.value(directory + "/current_memory_partition", Need::Detail));
  }
}

void addMachineFacts(Inventory& node, const Machine& machine) {
  const auto bus = readPciBus(machine);
  node.source = Inventory::Source::Machine;
  addPartitionFacts(node, machine);
  addDrivers(node, bus);
  for (auto& device : node.devices) {
    if (const auto* function = functionOf(bus, device)) addFunctionFacts(device, *function, machine);
  }
  forEachReport(node, machine, [](Device& device, const ProbedDevice& probed) {
    device.firmware = device.firmware ? device.firmware : probed.firmware;
  });
  addPortFacts(node, machine);
  addSockets(node, machine);
  node.bridges = readBridgesOnDirectPaths(bus);
  node.unknownAccelerators = findUnknownAccelerators(bus);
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

void addFactsFrom(Inventory& node, const Inventory& source) {
  const auto keyOf = [](const Device& device) {
    return std::tuple(device.host, device.address,
                      device.accelerator ? device.accelerator->partition : std::nullopt);
  };
  std::map<decltype(keyOf(Device{})), const Device*> devices;
  for (const auto& device : source.devices) devices.emplace(keyOf(device), &device);
  for (auto& device : node.devices) {
    const auto found = devices.find(keyOf(device));
    if (found == devices.end()) continue;
    const auto& known = *found->second;
    const auto facts = [](auto& each) {
      return std::tie(each.trainedLink, each.model, each.hasDriver, each.driver, each.firmware,
                      each.computeMode, each.memoryMode, each.iommu);
    };
    facts(device) = facts(known);
    if (device.accelerator && known.accelerator)
      device.accelerator->renderNode = known.accelerator->renderNode;
  }
  std::map<std::pair<std::size_t, std::string>, const Port*> ports;
  for (const auto& port : source.ports) ports.emplace(std::pair(source.nodeOf(port).host, port.label), &port);
  for (auto& port : node.ports) {
    const auto found = ports.find({node.nodeOf(port).host, port.label});
    if (found != ports.end())
      std::tie(port.linkLayer, port.isUp) = std::tie(found->second->linkLayer, found->second->isUp);
  }
  const auto facts = [](auto& each) {
    return std::tie(each.source, each.sockets, each.bridges, each.showsPeerMemory, each.unknownAccelerators);
  };
  facts(node) = facts(source);
  const auto isGone = [&](BusId id) { return std::ranges::count(node.devices, id, &Device::id) == 0; };
  if (node.bridges)
    std::erase_if(*node.bridges, [&](const Bridge& bridge) { return isGone(bridge.accelerator); });
}

void addModelNames(Inventory& node, const PciNames& names) {
  for (auto& device : node.devices) {
    if (!device.model) device.model = unlessEmpty(names.nameOf(device.ids));
  }
}

}  // namespace topo
