#include "topo/inventory/roles.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// A Blackwell board manages its NVSwitches through the four functions of a ConnectX-7 on two lanes.
bool isSwitchManager(const Device& device) {
  return device.functionCount == 4 && device.ids.vendor == kMellanoxVendor &&
         device.ids.device == kConnectX7 && device.maximumLink.lanes == 2;
}

std::optional<PortRole> specialRoleOf(const Inventory& node, const Port& port) {
  const auto* device = node.deviceOf(port);
  if (port.shownRole || device == nullptr) return port.shownRole;
  if (isSwitchManager(*device)) return PortRole::SwitchManagement;
  return port.label.ends_with("_dma") ? std::optional(PortRole::DataDirect) : std::nullopt;
}

/// A port without a speed may be fast if it has RDMA.
bool mayBeFast(const Port& port) {
  return port.megabits ? *port.megabits >= kSlowestJobMegabits : port.isRdma();
}

}  // namespace

void deriveRoles(Inventory& node) {
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports)
      port.role = specialRoleOf(node, port).value_or(mayBeFast(port) ? PortRole::Jobs : PortRole::Management);
  }
  if (std::ranges::all_of(node.ports, mayBeFast)) return;
  // A slow port is one for jobs that has trained low, if other adapters of its model are fast, or it is
  // InfiniBand or has RDMA beside a GPU.
  using Model = std::pair<std::optional<std::uint32_t>, std::optional<std::uint32_t>>;
  const auto modelOf = [&](const Port& port) {
    const auto* device = node.deviceOf(port);
    return device != nullptr && device->ids.device
               ? std::optional(Model(device->ids.vendor, device->ids.device))
               : std::nullopt;
  };
  std::set<std::optional<Model>> fastModels;
  for (const auto& port : node.ports) {
    if (port.megabits && port.role == PortRole::Jobs && modelOf(port)) fastModels.insert(modelOf(port));
  }
  for (auto& port : node.ports) {
    const auto* device = node.deviceOf(port);
    const bool isPlacedForJobs =
        port.isRdma() && device != nullptr &&
        (device->ids.hasInfiniBandClass() || (port.number && node.topOf(*device).leadsToAccelerator));
    if (port.role == PortRole::Management && !port.shownRole &&
        (isPlacedForJobs || fastModels.contains(modelOf(port))))
      port.role = PortRole::Jobs;
  }
}

PeerGroup peerGroupOf(const Inventory& node, const Device& device) {
  // An adapter's class follows its link layer, and a GPU's functions are its partitions: both should be alike
  // among peers.
  auto ids = device.ids;
  ids.classCode.reset();
  return {device.host, device.kind, ids, device.computes() ? 1 : device.functionCount,
          node.topOf(device).leadsToAccelerator};
}

PortPeerGroup peerGroupOf(const Inventory& node, const Port& port) {
  if (const auto* device = node.deviceOf(port))
    return {peerGroupOf(node, *device), "", port.role, port.isRdma()};
  const auto name = port.name.value_or("");
  return {{node.nodeOf(port).host, DeviceKind::Nic, {}, 0, false},
          name.substr(0, name.find_last_not_of(kDigits) + 1),
          port.role,
          port.isRdma()};
}

}  // namespace topo
