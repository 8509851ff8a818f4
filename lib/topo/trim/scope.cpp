#include "topo/trim/scope.hpp"

#include <algorithm>
#include <span>

namespace topo {

bool Scope::covers(const Device& device) const {
  if (device.computes())
    return !selection_.gpus || device.availability == Availability::Hidden ||
           selection_.gpus->keeps(device.number, device.id);
  if (device.kind == DeviceKind::Switch && device.descendantCount > 0) {
    return std::ranges::any_of(node_.branchOf(device), [&](const Device& each) {
      return each.kind != DeviceKind::Switch && covers(each);
    });
  }
  if (device.kind != DeviceKind::Nic || !selection_.nics) return true;
  // An adapter that has lost its ports has lost their names too, so only its address can leave it out.
  if (device.ports.empty())
    return selection_.nics->keeps({"", std::nullopt, device.id}) ||
           (selection_.nics->asksByName() && node_.servesJobs(device));
  return std::ranges::any_of(node_.portsOf(device), [&](const Port* port) { return covers(*port); });
}

bool Scope::covers(const Port& port) const {
  return !selection_.nics || selection_.nics->keeps(candidateOf(node_, port));
}

bool Scope::covers(std::optional<BusId> id) const {
  const auto* device = node_.deviceAt(id);
  return device == nullptr || covers(*device);
}

std::vector<AbsentEntry> findAbsentEntries(const Inventory& node, const Selection& selection) {
  std::vector<AbsentEntry> absent;
  const auto accelerators = std::ranges::count_if(node.devices, &Device::computes);
  for (const auto& entry :
       selection.gpus ? std::span(selection.gpus->entries()) : std::span<const GpuSelection::Entry>()) {
    const auto found = std::ranges::count_if(node.devices, [&](const Device& device) {
      return device.computes() && entry.matches(device.number, device.id);
    });
    // Hidden GPUs have no numbers, but are on the bus; hidden partitions are not even there.
    const bool mayBeHidden =
        node.hidesDevices && !entry.id &&
        (entry.last < accelerators || std::ranges::any_of(node.devices, &Device::isPartition));
    const auto wanted = entry.id ? 1 : entry.last - entry.first + 1;
    if (found < wanted && !mayBeHidden) absent.push_back({.gpus = &entry, .isWhollyAbsent = found == 0});
  }
  if (!selection.nics || !selection.nics->asks()) return absent;
  for (const auto& entry : selection.nics->entries()) {
    const auto matches = [&](const Port& port) {
      return selection.nics->matches(entry, candidateOf(node, port));
    };
    const bool mayBeThere = node.deviceAt(entry.id) != nullptr || (!entry.id && node.hidesNics());
    if (!mayBeThere && std::ranges::none_of(node.ports, matches) &&
        std::ranges::none_of(node.otherPorts, matches))
      absent.push_back({.nics = &entry});
  }
  return absent;
}

}  // namespace topo
