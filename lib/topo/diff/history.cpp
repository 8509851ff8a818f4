#include "topo/diff/history.hpp"

#include <algorithm>

#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/trend.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/slow_ports.hpp"
#include "topo/trim/scope.hpp"

namespace topo {
namespace {

/// What has come back may have come back down or slow, which the baseline cannot show.
bool hasComeBackFaulty(const Inventory& host, const std::vector<Difference>& differences) {
  std::set<std::optional<BusId>> faulty;
  for (const auto& slow : findSlowLinks(host)) {
    if (!slow.mayBeIdle) faulty.insert(slow.device->id);
  }
  for (const auto& slow : findSlowPorts(host)) faulty.insert(host.busIdOf(*slow.port));
  for (const auto& port : host.ports) {
    if (port.isDown() && carriesJobs(port.role)) faulty.insert(host.busIdOf(port));
  }
  return std::ranges::any_of(differences, [&](const Difference& difference) {
    return difference.device && faulty.contains(difference.device);
  });
}

}  // namespace

HostVisitor::Taken History::take(const OpenedNode& node) {
  Remarks saidByDifferences;
  auto inventory = node.inventory(saidByDifferences);
  std::vector<Identity> identities;
  for (const auto* device : inventory.endpoints()) {
    if (!device->id || !device->isPhysical()) continue;
    if (device->accelerator && device->accelerator->uniqueId)
      identities.push_back({*device->id, device->kind, *device->accelerator->uniqueId});
    if (const auto guid = device->ports.empty() ? std::nullopt : inventory.ports[device->ports.front()].guid)
      identities.push_back({*device->id, device->kind, fmt::format("{:#x}", *guid)});
  }
  auto taken = catalogue_.file(std::move(inventory));
  const std::lock_guard lock(mutex_);
  records_.push_back({taken.ticket, std::move(identities)});
  taken.ticket = static_cast<std::uint32_t>(records_.size() - 1);
  return taken;
}

void History::addReplacements(const Record& before, const Record& after,
                              std::vector<Difference>& differences) {
  for (const auto& is : after.identities) {
    const auto was = std::ranges::find(before.identities, is.address, &Identity::address);
    // A device that the host had at another address has moved.
    if (was == before.identities.end() || was->kind != is.kind ||
        std::ranges::count(before.identities, is.id, &Identity::id) > 0)
      continue;
    const auto address = is.address.str();
    differences.push_back({DifferenceKind::Replaced,
                           {Part::Kind::Device, is.kind, 0, address, describeDevice(is.kind, address)},
                           is.address,
                           was->id,
                           is.id});
  }
}

FleetReport History::compare(const std::string& baseline, const HostList& before, const HostList& after,
                             const DiffOptions& options) const {
  FleetReport report{.designs = {{.baseline = baseline}}, .unreadable = after.unreadable};
  std::map<std::string_view, const Record*> earlier;
  for (const auto& host : before.hosts) earlier.emplace(host.name, &records_[host.ticket]);
  std::map<std::string_view, std::string_view> causesOfLoss;
  for (const auto& host : before.unreadable) causesOfLoss.emplace(host.name, host.cause);
  std::map<std::pair<VariantId, VariantId>, Comparison> comparisons;
  using Change = std::pair<HostGroup::Trend, std::vector<Difference>>;
  std::map<Change, HostGroup> groups{{{}, {.isReference = true}}};
  std::map<std::string, std::pair<VariantId, VariantId>> variantsOfFirstHosts;
  std::map<const HostGroup*, std::map<Difference, std::size_t>> placesOfNotes;
  for (const auto& host : after.hosts) {
    const auto namesake = earlier.find(host.name);
    if (namesake == earlier.end()) {
      if (const auto lost = causesOfLoss.find(host.name); lost != causesOfLoss.end()) {
        report.unreadable.push_back({host.name, fmt::format("its baseline: {}", lost->second)});
      } else {
        report.unpaired.push_back(host.name);
      }
      continue;
    }
    const auto& was = *namesake->second;
    const auto& is = records_[host.ticket];
    const auto [entry, isNew] = comparisons.try_emplace({was.variant, is.variant});
    if (isNew && was.variant != is.variant)
      entry->second =
          compareHosts(catalogue_.inventory(was.variant), catalogue_.inventory(is.variant), options);
    auto differences = entry->second.differences;
    dropNotes(differences);
    if (!options.ignored.contains(DifferenceKind::Replaced)) addReplacements(was, is, differences);
    if (!options.selection.empty() && !differences.empty() &&
        differences.back().kind == DifferenceKind::Replaced) {
      const auto node = catalogue_.inventory(is.variant);
      const Scope scope(node, options.selection);
      std::erase_if(differences, [&](const Difference& each) {
        return each.kind == DifferenceKind::Replaced && !scope.covers(each.device);
      });
    }
    auto trend = trendOf(differences);
    if (trend == HostGroup::Trend::Better && hasComeBackFaulty(catalogue_.inventory(is.variant), differences))
      trend = HostGroup::Trend::Changed;
    auto& unseen = report.designs.front().unseenAccelerators;
    if (isNew && differences.empty())
      unseen = std::max(unseen, countUnseenAccelerators(catalogue_.inventory(is.variant)));
    auto& group = groups[{trend, differences}];
    if (group.hosts.empty()) variantsOfFirstHosts[host.name] = entry->first;
    group.hosts.push_back(host.name);
    group.byStructure = group.byStructure || entry->second.byStructure;
    for (const auto& note : entry->second.differences) {
      if (!note.isNote) continue;
      const auto [place, isFirst] = placesOfNotes[&group].try_emplace(note, group.notes.size());
      if (isFirst) group.notes.push_back({note});
      group.notes[place->second].hosts.push_back(host.name);
    }
  }
  for (auto& [change, group] : groups) {
    std::tie(group.trend, group.differences) = change;
    report.groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(report.groups, {}, [](const HostGroup& group) {
    return std::pair(group.trend, -std::ssize(group.hosts));
  });
  for (auto& group : std::span(report.groups).first(std::min(report.groups.size(), 1 + kMostShownGroups))) {
    if (!options.findsCosts || !mayCost(group.differences)) continue;
    const auto [was, is] = variantsOfFirstHosts.at(group.hosts.front());
    group.costs = CostEstimator(catalogue_.inventory(was), options).costsOf(catalogue_.inventory(is));
  }
  std::vector<std::string> expected;
  expected.reserve(before.hosts.size());
  for (const auto& host : before.hosts) expected.push_back(host.name);
  findSilentHosts(report, std::move(expected));
  return report;
}

}  // namespace topo
