#include "topo/inventory/port_facts.hpp"

#include <algorithm>
#include <map>

#include "topo/machine/sysfs/port_evidence.hpp"
#include "topo/machine/sysfs/wear.hpp"

namespace topo {
namespace {

void forEachRealPort(Inventory& node, const std::vector<NetworkPort>& ports, const auto& visit) {
  std::map<std::pair<std::string, std::optional<std::int64_t>>, const NetworkPort*> byName;
  for (const auto& port : ports) byName.try_emplace({port.name, port.number}, &port);
  for (auto& port : node.ports) {
    // A topology may leave a port's number to the library; it is then the adapter's first.
    const auto found = byName.lower_bound({port.name.value_or(""), port.number});
    if (found != byName.end() && found->first.first == port.name) visit(port, *found->second);
  }
}

void describePort(Port& port, const NetworkPort& real) {
  port.number = real.number;
  if (!real.linkLayer.empty()) port.linkLayer = real.linkLayer;
  port.isUp = !real.isDown;
  port.shownRole = real.role;
  port.canBeOpened = real.canBeOpened;
  port.awaitsManager = real.awaitsManager;
  port.members = real.members;
}

void addOtherPorts(Inventory& node, const std::vector<NetworkPort>& ports) {
  std::map<BusId, const Device*> nics;
  for (const auto& device : node.devices) {
    if (device.kind == DeviceKind::Nic && device.id) nics.emplace(*device.id, &device);
  }
  node.otherPorts.clear();
  for (const auto& real : ports) {
    if (!real.isLeftOut || !real.function) continue;
    // The second function of a bonded RDMA device is not listed.
    const auto nic = nics.contains(real.function->id()) || real.role != PortRole::BondMember
                         ? nics.find(real.function->id())
                         : nics.find(real.function->id().firstFunction());
    if (nic == nics.end()) continue;
    describePort(node.otherPorts.emplace_back(Port{.name = real.name,
                                                   .device = nic->second->index,
                                                   .numaNode = nic->second->numaNode,
                                                   .megabits = real.isDown ? std::nullopt : real.megabits}),
                 real);
  }
  std::ranges::stable_sort(node.otherPorts, {}, &Port::device);
}

void addAddresses(Port& port, const NetworkPort& real, const Machine& machine) {
  port.interfaceName = findInterfaceOf(machine, real);
  if (port.interfaceName && real.linkLayer != "InfiniBand")
    port.mtu = machine.number("/sys/class/net/" + *port.interfaceName + "/mtu", Need::Detail);
  port.addresses = readPortAddresses(machine, real);
  if (port.addresses.gids.empty()) return;
  const auto* best = bestRoutableGid(port.addresses.gids);
  port.isRoutable = best != nullptr;
  if (best != nullptr) port.gidIndex = best->index;
}

}  // namespace

void addPortRoles(Inventory& node, const std::vector<NetworkPort>& ports, const Machine& machine) {
  forEachRealPort(node, ports, [&](Port& port, const NetworkPort& real) {
    describePort(port, real);
    if (managesGpuSwitches(machine, real)) port.shownRole = PortRole::SwitchManagement;
    port.isOnRequestOnly = real.isOnRequestOnly() && !port.libraryNumber;
  });
  addOtherPorts(node, ports);
  node.derive();
}

void addPortDetails(Inventory& node, const std::vector<NetworkPort>& ports, const Machine& machine) {
  forEachRealPort(node, ports, [&](Port& port, const NetworkPort& real) {
    if (!port.isOnRequestOnly) {
      port.counts = readPortCounts(machine, real);
      addAddresses(port, real, machine);
    }
    if (!port.device) return;
    auto& device = node.devices[*port.device];
    if (real.isSilent) {
      device.availability = Availability::Lost;
      return;
    }
    // A virtual function that was asked for is listed like any other device.
    if (!port.isOnRequestOnly) device.isOnRequestOnly = false;
    if (const auto firmware =
            real.kind == PortKind::Rdma ? readAdapterFirmware(machine, real.name) : std::nullopt;
        firmware && !firmware->empty())
      device.firmware = firmware;
  });
}

}  // namespace topo
