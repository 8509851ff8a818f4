#include "topo/diff/clusters.hpp"

#include <algorithm>
#include <span>

#include "topo/base/parallel.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/known_values.hpp"
#include "topo/diff/trend.hpp"

namespace topo {
namespace {

void addToCluster(Cluster& cluster, const Variant& variant, Comparison comparison, const Fleet& fleet) {
  auto& group = cluster.group;
  cluster.variants.push_back(variant.id);
  cluster.hosts.insert(cluster.hosts.end(), variant.hosts.begin(), variant.hosts.end());
  group.byStructure = group.byStructure || comparison.byStructure;
  for (auto& difference : comparison.differences) {
    if (!difference.isNote) continue;
    const auto [note, isNew] = cluster.placeOfNote.try_emplace(difference, group.notes.size());
    if (isNew) group.notes.push_back({std::move(difference)});
    for (const auto host : variant.hosts) group.notes[note->second].hosts.push_back(fleet.hosts[host].name);
  }
}

/// Of more groups of one size than this, only the first are weighed as the reference. No majority is to be
/// found there, and each change of reference has every host compared again.
constexpr std::size_t kMostCandidates = 20;

/// The first of the commonest variants, or one as common that is simply better.
const Variant& firstCandidate(const std::vector<Variant>& variants, const Fleet& fleet,
                              const DiffOptions& options) {
  const auto* best = &variants.front();
  for (const auto& variant : std::span(variants).first(std::min(variants.size(), 1 + kMostCandidates))) {
    if (&variant == best || variant.hosts.size() < best->hosts.size()) continue;
    auto differences =
        compareHosts(fleet.catalogue.inventory(best->id), fleet.catalogue.inventory(variant.id), options)
            .differences;
    dropNotes(differences);
    if (!differences.empty() && trendOf(differences) == HostGroup::Trend::Better) best = &variant;
  }
  return *best;
}

/// The largest; of equals, one that is simply better than the reference, or else the one whose first host
/// came first.
const Cluster& likeliestSound(const std::deque<Cluster>& clusters) {
  const auto& own = clusters.front();
  if (clusters.size() == 1 || clusters[1].hosts.size() < own.hosts.size()) return own;
  const auto* likeliest = clusters[1].hosts.size() > own.hosts.size() ? &clusters[1] : &own;
  const auto last = clusters.begin() + std::min<std::ptrdiff_t>(std::ssize(clusters), 1 + kMostCandidates);
  for (auto each = clusters.begin() + 1; each != last && each->hosts.size() == clusters[1].hosts.size();
       ++each) {
    const auto trend = trendOf(each->group.differences);
    if (trend == HostGroup::Trend::Better) return *each;
    if (trend != HostGroup::Trend::Worse && comesFirst(each->hosts, likeliest->hosts)) likeliest = &*each;
  }
  return *likeliest;
}

}  // namespace

std::deque<Cluster> clusterAround(const Inventory& reference, const std::vector<Variant>& variants,
                                  const Fleet& fleet, const DiffOptions& options) {
  const HostComparer comparer(reference, options);
  std::deque<Cluster> clusters(1);
  std::map<std::vector<Difference>, std::size_t> byDifferences{{{}, 0}};
  auto variant = variants.begin();
  const auto compare = [&](std::size_t index) {
    const auto host = fleet.catalogue.inventory(variants[index].id);
    return std::pair(comparer.compare(host), countKnownValues(host));
  };
  mapInOrder(variants.size(), compare, [&](std::pair<Comparison, std::size_t> result) {
    auto key = result.first.differences;
    dropNotes(key);
    const auto [entry, isNew] = byDifferences.try_emplace(std::move(key), clusters.size());
    auto& cluster = isNew ? clusters.emplace_back() : clusters[entry->second];
    if (cluster.bestInformed == nullptr || result.second > cluster.mostFacts)
      std::tie(cluster.bestInformed, cluster.mostFacts) = std::pair(&*variant, result.second);
    addToCluster(cluster, *variant++, std::move(result.first), fleet);
  });
  while (!byDifferences.empty()) {
    auto entry = byDifferences.extract(byDifferences.begin());
    clusters[entry.mapped()].group.differences = std::move(entry.key());
  }
  for (auto& cluster : clusters) std::sort(cluster.hosts.begin(), cluster.hosts.end());
  std::sort(clusters.begin() + 1, clusters.end(),
            [](const auto& a, const auto& b) { return comesFirst(a.hosts, b.hosts); });
  return clusters;
}

/// The commonest variant need not belong to the largest group, since notes split variants but not groups.
Clustering clusterAroundLargest(const std::vector<Variant>& variants, const Fleet& fleet,
                                const DiffOptions& options) {
  constexpr int kMostRounds = 4;
  const auto* reference = fleet.isOrderedPair ? &variants.front() : &firstCandidate(variants, fleet, options);
  for (int round = 1;; ++round) {
    auto best = fleet.catalogue.inventory(reference->id);
    auto clusters = clusterAround(best, variants, fleet, options);
    if (fleet.isOrderedPair) return {std::move(best), std::move(clusters)};
    const auto* better = likeliestSound(clusters).bestInformed;
    if (better != reference && better != nullptr && round < kMostRounds) {
      reference = better;
      continue;
    }
    bool learnt = false;
    for (const auto id : clusters[0].variants)
      learnt = learnUnknownValues(best, fleet.catalogue.inventory(id)) || learnt;
    if (learnt) clusters = clusterAround(best, variants, fleet, options);
    return {std::move(best), std::move(clusters)};
  }
}

}  // namespace topo
