#include "topo/trim/scope.hpp"

#include <algorithm>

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

}  // namespace topo
