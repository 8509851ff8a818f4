#include "topo/diff/fleet_report.hpp"

#include <unordered_set>

namespace topo {

void findSilentHosts(FleetReport& report, const std::vector<std::string>& expected) {
  std::unordered_set<std::string_view> answered;
  // A host may be named with its domain, user or port where the range has none.
  const auto add = [&](std::string_view name) {
    const auto bare = name.substr(name.find('@') + 1);
    answered.insert({name, bare.substr(0, bare.rfind(':')), bare.substr(0, bare.find_first_of(".:"))});
  };
  for (const auto& host : report.unpaired) add(host);
  for (const auto& host : report.silent) add(host);
  for (const auto& group : report.groups) {
    for (const auto& host : group.hosts) add(host);
  }
  for (const auto& host : report.unreadable) add(host.name);
  std::vector<std::string> silent;
  for (const auto& host : expected) {
    if (answered.insert(host).second) silent.push_back(host);
  }
  report.silent.insert(report.silent.end(), silent.begin(), silent.end());
}

}  // namespace topo
