#include "topo/job/communicators.hpp"

#include "topo/fleet/host_range.hpp"

namespace topo {

std::vector<HostSet> hostsByCommunicator(const JobLog& job) {
  using Identity = std::pair<std::optional<std::string>, std::optional<int>>;
  std::map<Identity, HostSet> communicators;
  for (const auto& host : job.hosts) {
    if (!host.isAlone()) communicators[{host.largest.id, host.largest.ranks}].push_back(&host);
  }
  auto unknown = communicators.extract(Identity());
  if (unknown && communicators.size() == 1) {
    auto& only = communicators.begin()->second;
    only.insert(only.end(), unknown.mapped().begin(), unknown.mapped().end());
  } else if (unknown && communicators.empty() &&
             std::ranges::any_of(unknown.mapped(), &HostLog::spansHosts)) {
    communicators.insert(std::move(unknown));
  }
  std::vector<HostSet> sets;
  for (auto& [communicator, hosts] : communicators) {
    if (hosts.size() > 1) sets.push_back(std::move(hosts));
  }
  return sets;
}

std::string rangeOf(const HostSet& hosts) {
  constexpr std::size_t kMostInRange = 8;
  return foldHosts(JobFindings::namesOf(hosts), kMostInRange);
}

}  // namespace topo
