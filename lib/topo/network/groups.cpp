#include "topo/network/groups.hpp"

#include <algorithm>

#include "topo/network/disjoint_sets.hpp"

namespace topo {
namespace {

/// Hosts with one port tie no leaves together, and so do not keep any apart either.
DisjointSets leavesThatShareHosts(const Seating& seating) {
  Ballot<std::vector<UnitId>> hostsWith;
  for (const auto& host : seating.hosts) {
    if (host.plugs.size() > 1) hostsWith.add(host.leaves());
  }
  std::map<std::pair<UnitId, UnitId>, std::size_t> shared;
  std::vector<std::size_t> hostsOn(seating.hostsOn.size());
  for (const auto& [leaves, hosts] : hostsWith.votes()) {
    for (auto one = leaves.begin(); one != leaves.end(); ++one) {
      hostsOn[*one] += hosts;
      for (auto other = one + 1; other != leaves.end(); ++other) shared[{*one, *other}] += hosts;
    }
  }
  DisjointSets sets(hostsOn.size());
  for (const auto& [leaves, hosts] : shared) {
    if (2 * hosts > std::max(hostsOn[leaves.first], hostsOn[leaves.second]))
      sets.join(leaves.first, leaves.second);
  }
  return sets;
}

/// Of sets that have as many of its ports, the one with the smaller leaves: the other is for storage.
UnitId setWithMostPorts(const SeatedHost& host, const Seating& seating, DisjointSets& sets) {
  Ballot<std::pair<std::size_t, UnitId>> ports;
  for (const auto& plug : host.plugs) {
    if (!plug.isCabled()) continue;
    const auto root = sets.rootOf(plug.leaf);
    ports.add({seating.hostsOn[root].size(), root});
  }
  return ports.commonest().value().value.second;
}

}  // namespace

Groups findGroups(const Seating& seating) {
  auto sets = leavesThatShareHosts(seating);
  Groups groups;
  std::map<UnitId, std::size_t> groupOfSet;
  for (HostId id = 0; id < seating.hosts.size(); ++id) {
    const auto [entry, isNew] =
        groupOfSet.try_emplace(setWithMostPorts(seating.hosts[id], seating, sets), groups.all.size());
    if (isNew) groups.all.emplace_back();
    groups.all[entry->second].hosts.push_back(id);
    groups.ofHost.push_back(entry->second);
  }
  for (UnitId leaf = 0; leaf < seating.hostsOn.size(); ++leaf) {
    if (seating.hostsOn[leaf].empty()) continue;
    if (const auto group = groupOfSet.find(sets.rootOf(leaf)); group != groupOfSet.end())
      groups.all[group->second].leaves.push_back(leaf);
  }
  return groups;
}

const std::vector<HostId>& Mates::of(HostId id) {
  // A sample of a leaf that is larger than any real one keeps the work linear.
  constexpr std::size_t kMostAsked = 256;
  const auto& host = seating_.hosts[id];
  const auto [entry, isNew] = known_.try_emplace({host.design, host.leaves()});
  if (!isNew) return entry->second;
  const auto& leaves = entry->first.second;
  Ballot<HostId> leavesShared;
  for (const auto leaf : leaves) {
    const auto& hosts = seating_.hostsOn[leaf];
    for (std::size_t index = 0; index < std::min(hosts.size(), kMostAsked); ++index) {
      if (seating_.hosts[hosts[index]].design == host.design) leavesShared.add(hosts[index]);
    }
  }
  for (const auto& [other, shared] : leavesShared.votes()) {
    if (2 * shared > leaves.size()) entry->second.push_back(other);
  }
  return entry->second;
}

Ballot<UnitId> Mates::leavesOfOthers(PlugId id) {
  Ballot<UnitId> leaves;
  for (const auto mate : of(id.host)) {
    const auto& plug = seating_[{mate, id.seat}];
    if (mate != id.host && plug.isCabled()) leaves.add(plug.leaf);
  }
  return leaves;
}

std::optional<UnitId> Mates::homeOf(PlugId id) {
  const auto home = leavesOfOthers(id).twoThirds();
  return home ? std::optional(home->value) : std::nullopt;
}

std::optional<UnitId> Mates::likelyHomeOf(PlugId id) {
  const auto home = leavesOfOthers(id).commonest();
  return home && 3 * home->votes >= 2 * home->voters ? std::optional(home->value) : std::nullopt;
}

}  // namespace topo
