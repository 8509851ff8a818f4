#include "topo/diff/clusters.hpp"

#include <algorithm>

#include "topo/base/parallel.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/direction.hpp"
#include "topo/diff/known_values.hpp"
#include "topo/fleet/host_groups.hpp"

namespace topo {
namespace {

/// Whether a host is so much the better for a difference that the others should be like it. Any host may
/// have an extra NIC, cable, module or memory, so those count only if they shorten a GPU's path or are not
/// rare.
bool setsStandard(const Difference& difference, const Prevalence& prevalence) {
  using enum DifferenceKind;
  if (difference.direction != Direction::Better) return false;
  if (3 * prevalence.hostsWith(difference) >= 2 * prevalence.hosts()) return true;
  if (difference.isMinor) return false;
  const auto kind = difference.kind;
  const bool mayBeExtra = (kind == Added || kind == Driver || kind == NicState || kind == Gdr ||
                           !infoOf(kind).measure.noun.empty()) &&
                          !difference.isOfAccelerator();
  const bool changesPath = std::ranges::any_of(difference.consequences, [](const Consequence& each) {
    return std::holds_alternative<NearestNicChanged>(each);
  });
  return !mayBeExtra || changesPath || 3 * prevalence.hostsWith(difference) >= prevalence.hosts();
}

/// The cluster whose hosts would make a better reference than the present one; null if there is none.
const Cluster* findBetterCluster(const Clustering& clustering, const Fleet& fleet) {
  // Of more candidates than this, only the best are looked into.
  constexpr std::size_t kMostCandidates = 20;
  const auto& clusters = clustering.clusters;
  const Prevalence prevalence(clusters);
  struct Candidate {
    const Cluster* cluster;
    std::vector<Compared> gains;  ///< its values where it sets the standard
  };
  std::vector<Candidate> candidates;
  for (const auto& cluster : clusters) {
    const auto& differences = cluster.group.differences;
    std::vector<Compared> gains;
    for (const auto& each : differences) {
      if (setsStandard(each, prevalence)) gains.push_back(each.after);
    }
    const bool hasLoss = std::ranges::any_of(differences, [](const Difference& each) {
      return each.direction == Direction::Worse && !each.isMinor;
    });
    if (!hasLoss && (!gains.empty() || cluster.hosts.size() > clusters.front().hosts.size()))
      candidates.push_back({&cluster, std::move(gains)});
  }
  std::ranges::stable_sort(candidates, [](const Candidate& a, const Candidate& b) {
    return a.gains.size() != b.gains.size() ? a.gains.size() > b.gains.size() : a.gains > b.gains;
  });
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  // One fast port among slow ones is no better host, but an odder one.
  const auto faults = candidates.empty() ? 0 : findEvidentFaults(clustering.reference).size();
  for (const auto& [cluster, gains] : candidates) {
    if (findEvidentFaults(fleet.inventoryOf(*cluster->bestInformed)).size() <= faults) return cluster;
  }
  return nullptr;
}

}  // namespace

Prevalence::Prevalence(const std::deque<Cluster>& clusters) {
  for (const auto& cluster : clusters) {
    hosts_ += cluster.hosts.size();
    for (const auto& each : cluster.group.differences)
      counts_[{each.kind, each.subject, each.direction}] += cluster.hosts.size();
  }
}

std::size_t Prevalence::hostsWith(const Difference& difference) const {
  const auto found = counts_.find({difference.kind, difference.subject, difference.direction});
  return found != counts_.end() ? found->second : 0;
}

Clustering clusterAround(Inventory reference, const std::vector<Variant>& variants, const Fleet& fleet,
                         const DiffOptions& options) {
  const HostComparer comparer(reference, options);
  GroupMaker groups;
  std::deque<Cluster> clusters(1);
  std::vector<std::size_t> mostFacts(1);
  const auto* variant = variants.data();
  const auto compare = [&](std::size_t index) {
    const auto host = fleet.inventoryOf(variants[index]);
    return std::pair(comparer.compare(host), countKnownValues(host));
  };
  mapInOrder(variants.size(), compare, [&](std::pair<Comparison, std::size_t> result) {
    const auto index = groups.add(std::move(result.first), fleet.namesOf(variant->hosts));
    clusters.resize(std::max(clusters.size(), index + 1));
    mostFacts.resize(clusters.size());
    auto& cluster = clusters[index];
    if (cluster.bestInformed == nullptr || result.second > mostFacts[index]) {
      cluster.bestInformed = variant;
      mostFacts[index] = result.second;
    }
    cluster.hosts.insert(cluster.hosts.end(), variant->hosts.begin(), variant->hosts.end());
    cluster.variants.push_back(variant++);
  });
  auto made = groups.finish();
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    std::ranges::sort(clusters[index].hosts);
    clusters[index].group = std::move(made[index]);
  }
  std::sort(clusters.begin() + 1, clusters.end(),
            [](const auto& a, const auto& b) { return comesFirst(a.hosts, b.hosts); });
  return {std::move(reference), std::move(clusters)};
}

Clustering clusterAroundBest(const std::vector<Variant>& variants, const Fleet& fleet,
                             const DiffOptions& options) {
  // Each change of reference has every variant compared again.
  constexpr int kMostRounds = 5;
  const auto* reference = &variants.front();
  auto clustering = clusterAround(fleet.inventoryOf(*reference), variants, fleet, options);
  if (fleet.isPair) return clustering;
  for (int round = 1; round < kMostRounds; ++round) {
    const auto* better = findBetterCluster(clustering, fleet);
    const auto* next = (better != nullptr ? *better : clustering.clusters.front()).bestInformed;
    if (next == reference || next == nullptr) break;
    reference = next;
    clustering = clusterAround(fleet.inventoryOf(*reference), variants, fleet, options);
  }
  bool hasLearnt = false;
  for (const auto* variant : clustering.clusters.front().variants)
    hasLearnt = learnUnknownValues(clustering.reference, fleet.inventoryOf(*variant)) || hasLearnt;
  if (hasLearnt) return clusterAround(std::move(clustering.reference), variants, fleet, options);
  return clustering;
}

}  // namespace topo
