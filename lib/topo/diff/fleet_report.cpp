#include "topo/diff/fleet_report.hpp"

#include "topo/inventory/gaps.hpp"

namespace topo {

std::size_t countUnseenAccelerators(const Inventory& node) {
  return node.isTemplate()
             ? 0
             : static_cast<std::size_t>(std::ranges::count_if(node.devices, &Device::isUnseenAccelerator));
}

GroupMaker::GroupMaker() {
  byDifferences_.indexOf({});
}

std::size_t GroupMaker::add(Comparison comparison, const std::vector<std::string>& hosts,
                            HostGroup::Trend trend) {
  std::vector<Difference> differences;
  std::vector<Difference> notes;
  for (auto& each : comparison.differences) (each.isNote ? notes : differences).push_back(std::move(each));
  const auto index = byDifferences_.addAll({trend, std::move(differences)}, hosts);
  for (auto& note : notes) byNote_.addAll({index, std::move(note)}, hosts);
  if (comparison.byStructure) matchedByStructure_.insert(index);
  return index;
}

std::deque<HostGroup> GroupMaker::finish() {
  std::deque<HostGroup> groups;
  byDifferences_.handOver([&](auto key, std::vector<std::string>&& hosts) {
    auto& [trend, differences] = key;
    const bool needsWork = std::ranges::any_of(differences, &Difference::needsWork);
    groups.push_back({.hosts = std::move(hosts),
                      .differences = std::move(differences),
                      .byStructure = matchedByStructure_.contains(groups.size()),
                      .trend = trend,
                      .isReference = groups.empty(),
                      .needsWork = needsWork});
  });
  byNote_.handOver([&](auto key, std::vector<std::string>&& hosts) {
    groups[key.first].notes.push_back({std::move(key.second), std::move(hosts)});
  });
  return groups;
}

Assessment assess(const HostGroup& group, std::vector<Gap> gaps, const DiffOptions& options) {
  FindingCounts counts{.notes = group.notes.size()};
  for (const auto& difference : group.differences)
    counts.add(difference.direction == Direction::Worse && group.needsWork ? Severity::Error
                                                                           : Severity::Warning);
  return {counts, options.heedsGaps ? std::move(gaps) : harmless(std::move(gaps))};
}

}  // namespace topo
