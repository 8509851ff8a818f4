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

/// Chips that have RDMA and no speed above 10 Gb/s, which servers have on their boards: Broadcom's 57412,
/// 57416 and 57417, and Intel's X722.
bool isOnboardChip(const PciIds& ids) {
  const auto device = ids.device.value_or(0);
  return (ids.vendor == 0x14e4U && (device == 0x16d6 || device == 0x16d8 || device == 0x16d9)) ||
         (ids.vendor == 0x8086U && device >= 0x37ce && device <= 0x37d3);
}

/// A port that is down has no speed. It may be fast if it has RDMA, unless its adapter is known to be slow.
bool mayBeFast(const Inventory& node, const Port& port) {
  if (port.megabits) return *port.megabits >= kSlowestJobMegabits;
  const auto* device = node.deviceOf(port);
  if (!port.isRdma() || device == nullptr) return port.isRdma();
  if (isOnboardChip(device->ids)) return false;
  if (!port.isDown()) return true;
  std::optional<std::int64_t> fastestTwin;
  for (const auto& other : node.ports) {
    if (other.device && node.deviceOf(other)->physical == device->physical)
      fastestTwin = std::max(fastestTwin, other.megabits);
  }
  return fastestTwin.value_or(kSlowestJobMegabits) >= kSlowestJobMegabits;
}

}  // namespace

void deriveRoles(Inventory& node) {
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports)
      port.role =
          specialRoleOf(node, port).value_or(mayBeFast(node, port) ? PortRole::Jobs : PortRole::Management);
  }
  if (std::ranges::count(node.ports, PortRole::Management, &Port::role) == 0) return;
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
        port.isRdma() && device != nullptr && !isOnboardChip(device->ids) &&
        (device->ids.hasInfiniBandClass() || (port.number && node.topOf(*device).leadsToAccelerator));
    if (port.role == PortRole::Management && !port.shownRole &&
        (isPlacedForJobs || fastChips.contains(chipOfAdapter(port))))
      port.role = PortRole::Jobs;
  }
}

}  // namespace topo
