#include "topo/job/communicators.hpp"

#include "topo/fleet/host_range.hpp"

namespace topo {

std::vector<HostSet> hostsByCommunicator(const JobLog& job) {
  using Identity = std::pair<std::optional<std::string>, std::optional<int>>;
  HostsBy<Identity> communicators;
  HostSet unknown;
  for (const auto& host : job.hosts) {
    if (host.isAlone()) continue;
    if (host.largest.id || host.largest.ranks) {
      communicators.add({host.largest.id, host.largest.ranks}, &host);
    } else {
      unknown.push_back(&host);
    }
  }
  if (communicators.size() == 1) communicators.addAll(*communicators[0].key, unknown);
  if (communicators.size() == 0 && std::ranges::any_of(unknown, &HostLog::spansHosts))
    communicators.addAll({}, unknown);
  std::vector<HostSet> sets;
  for (const auto& [communicator, hosts] : communicators) {
    if (hosts.size() > 1) sets.push_back(hosts);
  }
  return sets;
}

std::string rangeOf(const HostSet& hosts) {
  constexpr std::size_t kMostInRange = 8;
  return foldHosts(JobFindings::namesOf(hosts), kMostInRange);
}

}  // namespace topo
