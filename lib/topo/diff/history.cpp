#include "topo/diff/history.hpp"

#include <algorithm>

#include "topo/diff/compare.hpp"

namespace topo {
namespace {

/// Below 0 if the host is the worse for it, above 0 if it is the better, and 0 if it is merely other.
struct Direction {
  int operator()(bool before, bool after) const { return static_cast<int>(after) - static_cast<int>(before); }
  int operator()(std::int64_t before, std::int64_t after) const { return after < before ? -1 : 1; }
  int operator()(const PcieLink& before, const PcieLink& after) const { return after < before ? -1 : 1; }
  int operator()(const Parts& /*before*/, std::monostate /*missing*/) const { return -1; }
  int operator()(std::monostate /*absent*/, const Parts& /*added*/) const { return 1; }
  int operator()(const LinkCounts& before, const LinkCounts& after) const {
    const auto isNoFewer = [](const auto& was, const auto& is) { return is.second >= was.second; };
    return std::ranges::equal(before.byFarEnd, after.byFarEnd, isNoFewer) ? 1 : -1;
  }
  int operator()(const auto& /*before*/, const auto& /*after*/) const { return 0; }
};

HostGroup::Trend trendOf(const std::vector<Difference>& differences) {
  using enum HostGroup::Trend;
  auto trend = differences.empty() ? None : Replaced;
  for (const auto& difference : differences) {
    const int direction = difference.kind == DifferenceKind::Visibility
                              ? 0
                              : std::visit(Direction{}, difference.before, difference.after);
    if (direction < 0) return Worse;
    if (direction > 0) trend = Better;
    if (direction == 0 && difference.kind != DifferenceKind::Replaced && trend != Better) trend = Changed;
  }
  return trend;
}

}  // namespace

HostTaker::Taken History::take(const OpenedNode& node) {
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
  std::map<std::pair<VariantId, VariantId>, Comparison> comparisons;
  std::map<std::vector<Difference>, HostGroup> groups{{{}, {.isReference = true}}};
  for (const auto& host : after.hosts) {
    const auto namesake = earlier.find(host.name);
    if (namesake == earlier.end()) {
      report.unpaired.push_back(host.name);
      continue;
    }
    const auto& was = *namesake->second;
    const auto& is = records_[host.ticket];
    const auto [entry, isNew] = comparisons.try_emplace({was.variant, is.variant});
    if (isNew && was.variant != is.variant)
      entry->second =
          compareHosts(catalogue_.inventory(was.variant), catalogue_.inventory(is.variant), options);
    auto differences = entry->second.differences;
    std::erase_if(differences, [](const Difference& difference) { return difference.isNote; });
    if (!options.ignored.contains(DifferenceKind::Replaced)) addReplacements(was, is, differences);
    auto& group = groups[differences];
    group.hosts.push_back(host.name);
    group.byStructure = group.byStructure || entry->second.byStructure;
    for (const auto& note : entry->second.differences) {
      if (!note.isNote) continue;
      const auto known = std::ranges::find(group.notes, note, &HostGroup::Note::difference);
      (known != group.notes.end() ? *known : group.notes.emplace_back(HostGroup::Note{note}))
          .hosts.push_back(host.name);
    }
  }
  for (auto& [differences, group] : groups) {
    group.trend = trendOf(differences);
    group.differences = differences;
    report.groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(report.groups, {}, [](const HostGroup& group) {
    return std::pair(group.trend, -std::ssize(group.hosts));
  });
  std::vector<std::string> expected;
  expected.reserve(before.hosts.size());
  for (const auto& host : before.hosts) expected.push_back(host.name);
  findSilentHosts(report, expected);
  return report;
}

}  // namespace topo
