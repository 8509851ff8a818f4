#include "topo/diff/grouping.hpp"

#include <algorithm>

#include "topo/base/parallel.hpp"
#include "topo/diff/clusters.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/fleet/design.hpp"

namespace topo {
namespace {

/// The hosts of one design.
struct Kind {
  Design design;
  const Baseline* baseline = nullptr;
  std::vector<Variant> variants{};
  Clustering clustering{};
};

std::vector<Variant> variantsOf(const Fleet& fleet) {
  std::vector<Variant> variants;
  variants.reserve(fleet.catalogue.size());
  for (VariantId id = 0; id < fleet.catalogue.size(); ++id) variants.push_back({id});
  for (std::size_t host = 0; host < fleet.hosts.size(); ++host)
    variants[fleet.hosts[host].ticket].hosts.push_back(host);
  std::ranges::sort(variants, comesFirst, &Variant::hosts);
  return variants;
}

/// Of several baselines that fit, the one from which the host differs least; of other kinds, the one laid out
/// most like it.
Kind* closestKind(std::deque<Kind>& kinds, const Inventory& host, const Design& design,
                  const DiffOptions& options) {
  std::vector<Kind*> fitting;
  for (auto& kind : kinds) {
    if (kind.design.mayBe(design)) fitting.push_back(&kind);
  }
  if (fitting.size() <= 1) return fitting.empty() ? nullptr : fitting.front();
  return std::ranges::min(fitting, {}, [&](const Kind* kind) {
    if (kind->baseline == nullptr) return std::pair(true, -kind->design.likenessTo(design));
    return std::pair(false, std::ranges::count(compareHosts(kind->baseline->node, host, options).differences,
                                               false, &Difference::isNote));
  });
}

/// Hosts that know all their models found the kinds, so that one which has lost its GPUs or NICs cannot join
/// two of them.
void sortIntoKinds(std::deque<Kind>& kinds, const Fleet& fleet, const DiffOptions& options) {
  auto waiting = variantsOf(fleet);
  for (int round = 0; !waiting.empty(); ++round) {
    for (auto& variant : std::exchange(waiting, {})) {
      const auto host = fleet.catalogue.inventory(variant.id);
      Design design(host, options.ignored);
      if ((round == 0 && !design.isWhole()) || (round == 1 && !design.hasGpus())) {
        waiting.push_back(std::move(variant));
        continue;
      }
      auto* const kind = closestKind(kinds, host, design, options);
      (kind != nullptr ? *kind : kinds.emplace_back(Kind{std::move(design)}))
          .variants.push_back(std::move(variant));
    }
  }
  for (auto& kind : kinds) std::ranges::sort(kind.variants, comesFirst, &Variant::hosts);
}

HostGroup::Reference referenceOf(const Kind& kind) {
  const auto& node = kind.clustering.reference;
  const auto& clusters = kind.clustering.clusters;
  return {describeDesign(node), kind.baseline != nullptr ? std::optional(kind.baseline->name) : std::nullopt,
          countUnseenAccelerators(node),
          kind.baseline == nullptr && clusters.size() == 1 && clusters.front().hosts.size() == 1};
}

void addCosts(Clustering& clustering, const Fleet& fleet, const DiffOptions& options) {
  std::vector<Cluster*> costly;
  for (std::size_t i = 1; i < std::min(clustering.clusters.size(), 1 + kMostShownGroups); ++i) {
    if (mayCost(clustering.clusters[i].group.differences)) costly.push_back(&clustering.clusters[i]);
  }
  if (costly.empty()) return;
  const CostEstimator estimator(clustering.reference, options);
  parallelFor(costly.size(), [&](std::size_t i) {
    costly[i]->group.costs = estimator.costsOf(fleet.catalogue.inventory(costly[i]->bestInformed->id));
  });
}

/// Restates the groups of another design as differences from the first, and keeps what tells them apart as
/// their faults.
void compareWithFirst(Kind& kind, const HostComparer& first, const Fleet& fleet) {
  for (auto& cluster : kind.clustering.clusters) {
    auto& group = cluster.group;
    auto comparison = first.compare(fleet.catalogue.inventory(cluster.bestInformed->id));
    dropNotes(comparison.differences);
    group.faults = group.differences;
    if (!comparison.differences.empty()) group.differences = std::move(comparison.differences);
    group.byStructure = comparison.byStructure;
  }
}

}  // namespace

FleetReport groupFleet(const Fleet& fleet, const std::vector<Baseline>& baselines, bool byKind,
                       const DiffOptions& options) {
  std::deque<Kind> kinds;
  for (const auto& baseline : baselines) kinds.push_back({Design(baseline.node, options.ignored), &baseline});
  sortIntoKinds(kinds, fleet, options);
  std::vector<Kind*> ordered;
  for (auto& kind : kinds) {
    kind.clustering = kind.baseline != nullptr
                          ? Clustering{kind.baseline->node,
                                       clusterAround(kind.baseline->node, kind.variants, fleet, options)}
                          : clusterAroundLargest(kind.variants, fleet, options);
    if (options.findsCosts) addCosts(kind.clustering, fleet, options);
    ordered.push_back(&kind);
  }
  std::sort(ordered.begin() + std::ssize(baselines), ordered.end(), [](const Kind* a, const Kind* b) {
    return comesFirst(a->clustering.clusters.front().hosts, b->clustering.clusters.front().hosts);
  });

  FleetReport report{.isByKind = byKind, .unreadable = fleet.unreadable};
  std::size_t groups = 0;
  for (const auto& kind : kinds) groups += kind.clustering.clusters.size();
  report.groups.reserve(groups);
  for (auto* kind : ordered) {
    if (!byKind && kind != ordered.front() && kind->baseline == nullptr)
      compareWithFirst(*kind, HostComparer(ordered.front()->clustering.reference, options), fleet);
    report.designs.push_back(referenceOf(*kind));
    auto& clusters = kind->clustering.clusters;
    for (clusters.front().group.isReference = true; !clusters.empty(); clusters.pop_front()) {
      auto& group = report.groups.emplace_back(std::move(clusters.front().group));
      group.design = static_cast<std::uint32_t>(report.designs.size() - 1);
      for (const auto host : clusters.front().hosts) group.hosts.push_back(fleet.hosts[host].name);
    }
  }
  return report;
}

}  // namespace topo
