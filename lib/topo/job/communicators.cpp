#include "topo/job/communicators.hpp"

#include "topo/fleet/host_range.hpp"

#include <numeric>

namespace topo {

namespace {

/// Sets of hosts that grow together.
class Unions {
 public:
  explicit Unions(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::size_t rootOf(std::size_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(std::size_t one, std::size_t other) { parents_[rootOf(one)] = rootOf(other); }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace

std::vector<HostSet> hostsByCommunicator(const JobLog& job) {
  Unions unions(job.hosts.size());
  std::map<std::pair<std::string_view, std::optional<int>>, std::size_t> firstHosts;
  std::vector<std::size_t> known;
  HostSet unknown;
  for (std::size_t index = 0; index < job.hosts.size(); ++index) {
    const auto& host = job.hosts[index];
    if (host.isAlone()) continue;
    if (!host.largest.id && !host.largest.ranks) {
      unknown.push_back(&host);
      continue;
    }
    known.push_back(index);
    for (const auto& id : host.communicatorIds)
      unions.join(index, firstHosts.try_emplace({id, std::nullopt}, index).first->second);
    if (host.communicatorIds.empty())
      unions.join(index, firstHosts.try_emplace({"", host.largest.ranks}, index).first->second);
  }
  HostsBy<std::size_t> communicators;
  for (const auto index : known) communicators.add(unions.rootOf(index), &job.hosts[index]);
  if (communicators.size() == 1) communicators.addAll(*communicators[0].key, unknown);
  if (communicators.size() == 0 && std::ranges::any_of(unknown, &HostLog::spansHosts))
    communicators.addAll(0, unknown);
  std::vector<HostSet> sets;
  for (const auto& [communicator, hosts] : communicators) {
    if (hosts.size() > 1) sets.push_back(hosts);
  }
  return sets;
}

std::vector<HostSet> byLargestCommunicator(const HostSet& hosts) {
  HostsBy<std::pair<std::optional<std::string>, std::optional<int>>> communicators;
  HostSet unknown;
  for (const auto* host : hosts) {
    if (host->largest.id || host->largest.ranks) {
      communicators.add({host->largest.id, host->largest.ranks}, host);
    } else {
      unknown.push_back(host);
    }
  }
  if (communicators.size() <= 1) return {hosts};
  std::vector<HostSet> sets{unknown};
  for (const auto& [communicator, members] : communicators) sets.push_back(members);
  return sets;
}

std::vector<std::string> hostsNotCompared(const JobLog& job) {
  std::set<const HostLog*> compared;
  for (const auto& hosts : hostsByCommunicator(job)) compared.insert(hosts.begin(), hosts.end());
  if (job.hosts.size() < 2) return {};
  return JobFindings::namesOf(
      hostsWhere(job, [&](const HostLog& host) { return host.spansHosts() && !compared.contains(&host); }));
}

std::string rangeOf(const HostSet& hosts) {
  constexpr std::size_t kMostInRange = 8;
  return foldHosts(JobFindings::namesOf(hosts), kMostInRange);
}

}  // namespace topo
