#include "topo/diff/grouping.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "topo/base/parallel.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/known_values.hpp"

namespace topo {
namespace {

struct Variant {
  VariantId id;
  std::vector<std::size_t> hosts{};  ///< ascending indices into the fleet's
};

/// The variants that differ alike from one reference.
struct Cluster {
  HostGroup group;
  std::vector<std::size_t> hosts;
  std::vector<VariantId> variants;  ///< commonest first
  std::map<Difference, std::size_t> placeOfNote;
  /// The first of the variants that state the most.
  const Variant* bestInformed = nullptr;
  std::size_t mostFacts = 0;
};

/// Largest first; of equals, the one whose first host came first.
bool comesFirst(const std::vector<std::size_t>& a, const std::vector<std::size_t>& b) {
  return a.size() != b.size() ? a.size() > b.size() : a < b;
}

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

/// Each variant is compared with the reference alone, so the work grows with their number, not its square.
/// The first cluster is that of the hosts without differences.
std::vector<Cluster> clusterAround(const Inventory& reference, const std::vector<Variant>& variants,
                                   const Fleet& fleet, const DiffOptions& options) {
  const HostComparer comparer(reference, options);
  std::vector<Cluster> clusters(1);
  std::map<std::vector<Difference>, std::size_t> byDifferences{{{}, 0}};
  auto variant = variants.begin();
  const auto compare = [&](std::size_t index) {
    const auto host = fleet.catalogue.inventory(variants[index].id);
    return std::pair(comparer.compare(host), countKnownValues(host));
  };
  mapInOrder(variants.size(), compare, [&](std::pair<Comparison, std::size_t> result) {
    auto key = result.first.differences;
    std::erase_if(key, [](const Difference& difference) { return difference.isNote; });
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
std::vector<Cluster> clusterAroundLargest(const std::vector<Variant>& variants, const Fleet& fleet,
                                          const DiffOptions& options) {
  constexpr int kMostRounds = 4;
  const auto* reference = &variants.front();
  for (int round = 1;; ++round) {
    auto best = fleet.catalogue.inventory(reference->id);
    auto clusters = clusterAround(best, variants, fleet, options);
    if (fleet.hosts.size() <= 2) return clusters;
    const bool outnumbered = clusters.size() > 1 && comesFirst(clusters[1].hosts, clusters[0].hosts);
    const auto* better = clusters[outnumbered ? 1 : 0].bestInformed;
    if (better != reference && better != nullptr && round < kMostRounds) {
      reference = better;
      continue;
    }
    bool learnt = false;
    for (const auto id : clusters[0].variants)
      learnt = learnUnknownValues(best, fleet.catalogue.inventory(id)) || learnt;
    if (!learnt) return clusters;
    return clusterAround(best, variants, fleet, options);
  }
}

}  // namespace

FleetReport groupFleet(const Fleet& fleet, const Baseline* baseline, const DiffOptions& options) {
  FleetReport report{.unreadable = fleet.unreadable};
  std::vector<Variant> variants;
  variants.reserve(fleet.catalogue.size());
  for (VariantId id = 0; id < fleet.catalogue.size(); ++id) variants.push_back({id});
  for (std::size_t host = 0; host < fleet.hosts.size(); ++host)
    variants[fleet.hosts[host].variant].hosts.push_back(host);
  std::sort(variants.begin(), variants.end(),
            [](const auto& a, const auto& b) { return comesFirst(a.hosts, b.hosts); });

  std::vector<Cluster> clusters;
  if (baseline != nullptr) {
    report.baseline = baseline->name;
    clusters = clusterAround(baseline->node, variants, fleet, options);
  } else if (!variants.empty()) {
    clusters = clusterAroundLargest(variants, fleet, options);
  }
  for (auto& cluster : clusters) {
    for (const auto host : cluster.hosts) cluster.group.hosts.push_back(fleet.hosts[host].name);
    report.groups.push_back(std::move(cluster.group));
  }
  return report;
}

void findSilentHosts(FleetReport& report, const std::vector<std::string>& expected) {
  std::unordered_set<std::string_view> answered;
  // A host may name itself with its domain where the range does not.
  const auto add = [&](std::string_view name) { answered.insert({name, name.substr(0, name.find('.'))}); };
  for (const auto& group : report.groups) {
    for (const auto& host : group.hosts) add(host);
  }
  for (const auto& host : report.unreadable) add(host.name);
  for (const auto& host : expected) {
    if (answered.insert(host).second) report.silent.push_back(host);
  }
}

}  // namespace topo
