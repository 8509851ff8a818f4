#include "topo/diff/fleet_report.hpp"

#include "topo/fleet/host_range.hpp"

namespace topo {

std::size_t countUnseenAccelerators(const Inventory& node) {
  return node.isTemplate()
             ? 0
             : static_cast<std::size_t>(std::ranges::count_if(node.devices, &Device::isUnseenAccelerator));
}

void findSilentHosts(FleetReport& report, std::vector<std::string> expected) {
  if (expected.empty()) return;
  std::vector<std::string_view> answered(report.unpaired.begin(), report.unpaired.end());
  answered.insert(answered.end(), report.silent.begin(), report.silent.end());
  for (const auto& group : report.groups)
    answered.insert(answered.end(), group.hosts.begin(), group.hosts.end());
  for (const auto& host : report.unreadable) answered.emplace_back(host.name);
  auto silent = hostsNotAmong(answered, std::move(expected));
  silent.insert(silent.begin(), report.silent.begin(), report.silent.end());
  report.silent = std::move(silent);
}

}  // namespace topo
