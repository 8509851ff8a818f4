#include "topo/diff/grouping.hpp"

#include <algorithm>

#include "topo/base/parallel.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/direction.hpp"
#include "topo/inventory/gaps.hpp"

namespace topo {
namespace {

struct ClusteredDesign {
  const Baseline* baseline;
  Clustering clustering;
};

HostGroup::Reference referenceOf(const ClusteredDesign& design) {
  const auto& [node, clusters] = design.clustering;
  return {
      .design = describeDesign(node),
      .baseline = design.baseline != nullptr ? std::optional(design.baseline->name) : std::nullopt,
      .unseenAccelerators = countUnseenAccelerators(node),
      .isAlone = design.baseline == nullptr && clusters.size() == 1 && clusters.front().hosts.size() == 1};
}

void addCosts(Clustering& clustering, const Fleet& fleet, const DiffOptions& options) {
  std::vector<Cluster*> costly;
  for (std::size_t i = 1; i < std::min(clustering.clusters.size(), 1 + kMostShownGroups); ++i) {
    if (mayCost(clustering.clusters[i].group.differences)) costly.push_back(&clustering.clusters[i]);
  }
  if (costly.empty()) return;
  const CostEstimator estimator(clustering.reference, options);
  parallelFor(costly.size(), [&](std::size_t i) {
    costly[i]->group.costs = estimator.costsOf(fleet.inventoryOf(*costly[i]->bestInformed));
  });
}

/// Where every host has some fault, the reference has one too. It shows where others are better, and it is
/// evident on the reference itself.
void markFaultyReference(Clustering& clustering) {
  const auto faulty = findEvidentFaults(clustering.reference);
  const auto mendsFault = [&](const Difference& each) {
    return each.direction == Direction::Better && !each.isMinor && each.kind != DifferenceKind::NicState &&
           std::ranges::count(faulty, each.device) > 0;
  };
  clustering.clusters.front().group.needsWork = std::ranges::any_of(
      clustering.clusters,
      [&](const Cluster& cluster) { return std::ranges::any_of(cluster.group.differences, mendsFault); });
}

/// Restates the groups of another design as differences from the first, and keeps what tells them apart as
/// their faults.
void compareWithFirst(Clustering& clustering, const HostComparer& first, const Fleet& fleet) {
  for (auto& cluster : clustering.clusters) {
    auto& group = cluster.group;
    auto comparison = first.compare(fleet.inventoryOf(*cluster.bestInformed));
    dropNotes(comparison.differences);
    group.faults = group.differences;
    if (!comparison.differences.empty()) group.differences = std::move(comparison.differences);
    group.byStructure = comparison.byStructure;
    // Two nodes were given to be compared, whatever they are.
    if (fleet.isPair) group.needsWork = std::ranges::any_of(group.differences, &Difference::needsWork);
  }
}

}  // namespace

FleetReport groupFleet(const Fleet& fleet, const std::vector<Baseline>& baselines, bool byKind,
                       const DiffOptions& options, FleetAssessor& assessor) {
  const auto groups = sortIntoDesigns(fleet, baselines, options);
  std::deque<ClusteredDesign> designs;
  for (const auto& [design, baseline, variants] : groups) {
    auto clustering = baseline != nullptr ? clusterAround(baseline->node, variants, fleet, options)
                                          : clusterAroundBest(variants, fleet, options);
    if (options.findsCosts) addCosts(clustering, fleet, options);
    if (baseline == nullptr && !fleet.isPair) markFaultyReference(clustering);
    if (baseline != nullptr) assessor.add(assess({}, gapsOf(baseline->node), options), {baseline->name});
    designs.push_back({baseline, std::move(clustering)});
  }
  std::sort(designs.begin() + std::ssize(baselines), designs.end(), [](const auto& a, const auto& b) {
    return comesFirst(a.clustering.clusters.front().hosts, b.clustering.clusters.front().hosts);
  });

  FleetReport report{.isByKind = byKind, .unreadable = fleet.unreadable, .domains = fleet.domains()};
  for (auto& design : designs) {
    if (!byKind && &design != &designs.front() && design.baseline == nullptr)
      compareWithFirst(design.clustering, HostComparer(designs.front().clustering.reference, options), fleet);
    report.designs.push_back(referenceOf(design));
    for (auto& clusters = design.clustering.clusters; !clusters.empty(); clusters.pop_front()) {
      auto& group = report.groups.emplace_back(std::move(clusters.front().group));
      group.design = static_cast<std::uint32_t>(report.designs.size() - 1);
      group.hosts = fleet.namesOf(clusters.front().hosts);
      for (const auto* variant : clusters.front().variants)
        assessor.add(assess(group, gapsOf(fleet.inventoryOf(*variant)), options),
                     fleet.namesOf(variant->hosts));
    }
  }
  return report;
}

}  // namespace topo
