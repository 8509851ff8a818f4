#include "topo/job/parties.hpp"

#include "topo/diff/host_range.hpp"

namespace topo {

std::vector<HostSet> partiesOf(const JobLog& job) {
  using Party = std::pair<std::optional<std::string>, std::optional<int>>;
  std::map<Party, HostSet> parties;
  for (const auto& host : job.hosts) {
    if (!host.isAlone()) parties[{host.largest.id, host.largest.ranks}].push_back(&host);
  }
  auto unknown = parties.extract(Party());
  if (unknown && parties.size() == 1) {
    auto& only = parties.begin()->second;
    only.insert(only.end(), unknown.mapped().begin(), unknown.mapped().end());
  } else if (unknown && parties.empty() && std::ranges::any_of(unknown.mapped(), &HostLog::spansHosts)) {
    parties.insert(std::move(unknown));
  }
  std::vector<HostSet> sets;
  for (auto& [party, hosts] : parties) {
    if (hosts.size() > 1) sets.push_back(std::move(hosts));
  }
  return sets;
}

std::string rangeOf(const HostSet& hosts) {
  constexpr std::size_t kMostInRange = 8;
  return foldHosts(JobFindings::namesOf(hosts), kMostInRange);
}

}  // namespace topo
