#include "topo/inventory/roles.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/peers.hpp"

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
  const auto chipOfAdapter = [&](const Port& port) {
    const auto* device = node.deviceOf(port);
    return device != nullptr && device->ids.device ? std::optional(chipOf(*device)) : std::nullopt;
  };
  std::set<std::optional<Chip>> fastChips;
  for (const auto& port : node.ports) {
    if (port.megabits && port.role == PortRole::Jobs && chipOfAdapter(port))
      fastChips.insert(chipOfAdapter(port));
  }
  for (auto& port : node.ports) {
    const auto* device = node.deviceOf(port);
    const bool isPlacedForJobs =
        port.isRdma() && device != nullptr &&
        (device->ids.hasInfiniBandClass() || (port.number && node.topOf(*device).leadsToAccelerator));
    if (port.role == PortRole::Management && !port.shownRole &&
        (isPlacedForJobs || fastChips.contains(chipOfAdapter(port))))
      port.role = PortRole::Jobs;
  }
}

}  // namespace topo
