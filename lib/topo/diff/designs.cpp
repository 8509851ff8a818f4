#include "topo/diff/designs.hpp"

#include <algorithm>
#include <utility>

#include "topo/diff/compare.hpp"

namespace topo {
namespace {

/// Of several baselines that fit, the one from which the host differs least; of other designs, the one laid
/// out most like it.
DesignGroup* closestGroup(std::deque<DesignGroup>& groups, const Inventory& host, const Design& design,
                          const DiffOptions& options) {
  std::vector<DesignGroup*> fitting;
  for (auto& group : groups) {
    if (group.design.mayBe(design)) fitting.push_back(&group);
  }
  if (fitting.size() <= 1) return fitting.empty() ? nullptr : fitting.front();
  return std::ranges::min(fitting, {}, [&](const DesignGroup* group) {
    if (group->baseline == nullptr) return std::pair(true, -group->design.likenessTo(design));
    const auto differences = compareHosts(group->baseline->node, host, options).differences;
    return std::pair(false, std::ranges::count(differences, false, &Difference::isNote));
  });
}

std::deque<DesignGroup> groupsOf(const std::vector<Baseline>& baselines, const DiffOptions& options) {
  std::deque<DesignGroup> groups;
  for (const auto& baseline : baselines)
    groups.push_back({Design(baseline.node, options.ignored), &baseline});
  return groups;
}

}  // namespace

std::deque<DesignGroup> sortIntoDesigns(const Fleet& fleet, const std::vector<Baseline>& baselines,
                                        const DiffOptions& options) {
  auto groups = groupsOf(baselines, options);
  // Hosts that know all their models found the designs, so that one which has lost its GPUs or NICs cannot
  // join two of them.
  auto waiting = fleet.variants();
  for (int round = 0; !waiting.empty(); ++round) {
    for (auto& variant : std::exchange(waiting, {})) {
      const auto host = fleet.inventoryOf(variant);
      Design design(host, options.ignored);
      if ((round == 0 && !design.isWhole()) || (round == 1 && !design.hasGpus())) {
        waiting.push_back(std::move(variant));
        continue;
      }
      auto* group = closestGroup(groups, host, design, options);
      if (group == nullptr) group = &groups.emplace_back(DesignGroup{std::move(design)});
      group->variants.push_back(std::move(variant));
    }
  }
  for (auto& group : groups) std::ranges::sort(group.variants, comesFirst, &Variant::hosts);
  return groups;
}

const Baseline* closestBaseline(const Inventory& host, const std::vector<Baseline>& baselines,
                                const DiffOptions& options) {
  auto groups = groupsOf(baselines, options);
  const auto* group = closestGroup(groups, host, Design(host, options.ignored), options);
  return group != nullptr ? group->baseline : nullptr;
}

}  // namespace topo
