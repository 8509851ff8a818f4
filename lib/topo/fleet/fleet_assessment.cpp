#include "topo/fleet/fleet_assessment.hpp"

#include <algorithm>
#include <utility>

#include "topo/fleet/host_range.hpp"

namespace topo {

void FleetAssessor::add(Assessment ofEach, const std::vector<std::string>& hosts) {
  for (auto& gap : ofEach.takeGaps()) hostsByGap_.addAll(std::move(gap), hosts);
  total_.add(std::move(ofEach));
}

void FleetAssessor::addUnreadable(const std::vector<UnreadableHost>& hosts) {
  for (const auto& host : hosts)
    add({{}, {{Gap::Kind::Unreadable, "the host", host.cause, true}}}, {host.name});
}

void FleetAssessor::addAbsent(const HostList& list, std::vector<std::string> expected) {
  std::vector<std::string_view> answered;
  answered.reserve(list.hosts.size() + list.unreadable.size());
  for (const auto& host : list.hosts) answered.emplace_back(host.name);
  for (const auto& host : list.unreadable) answered.emplace_back(host.name);
  std::vector<Gap> absent;
  if (expected.empty()) {
    absent.push_back({Gap::Kind::Skipped, "the host", "the numbers of those that answered skip it", false,
                      hostsSkippedBy(answered)});
  } else {
    absent.push_back({Gap::Kind::Silent, "the host", "it did not answer", true,
                      hostsNotAmong(answered, std::move(expected))});
  }
  if (!absent.front().hosts.empty()) total_.add({{}, std::move(absent)});
}

Assessment FleetAssessor::finish() {
  std::vector<Gap> gaps;
  for (const auto& [gap, hosts] : hostsByGap_) gaps.emplace_back(*gap).hosts = hosts;
  total_.listGaps(std::move(gaps));
  return std::move(total_);
}

const std::vector<std::string>& hostsWith(Gap::Kind kind, const Assessment& fleet) {
  static const std::vector<std::string> kNone;
  const auto found = std::ranges::find(fleet.gaps(), kind, &Gap::kind);
  return found != fleet.gaps().end() ? found->hosts : kNone;
}

}  // namespace topo
