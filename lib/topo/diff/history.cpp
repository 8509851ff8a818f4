#include "topo/diff/history.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "topo/base/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/direction.hpp"
#include "topo/inventory/gaps.hpp"
#include "topo/trim/scope.hpp"

namespace topo {
namespace {

using Trend = HostGroup::Trend;

/// A GPU's unique id, or the GUID of a NIC's first port.
std::optional<std::string> identityOf(const Inventory& node, const Device& device) {
  if (device.accelerator) return device.accelerator->uniqueId;
  const auto guid = device.ports.empty() ? std::nullopt : node.ports[device.ports.front()].guid;
  return guid ? std::optional(fmt::format("{:#x}", *guid)) : std::nullopt;
}

void addReplacements(const Inventory& before, const Inventory& after, const Scope& scope,
                     std::vector<Difference>& differences) {
  std::set<std::optional<std::string>> known;
  for (const auto& device : before.devices) known.insert(identityOf(before, device));
  for (const auto* is : after.endpoints()) {
    const auto* was = is->isPhysical() ? before.deviceAt(is->id) : nullptr;
    if (was == nullptr || was->kind != is->kind || !scope.covers(*is)) continue;
    const auto former = identityOf(before, *was);
    const auto present = identityOf(after, *is);
    // A device that the host had at another address has moved.
    if (!former || !present || known.contains(present)) continue;
    const auto address = is->id->str();
    const Part subject{Part::Kind::Device, is->kind, 0, address, describeDevice(is->kind, address)};
    differences.push_back({DifferenceKind::Replaced, subject, is->id, *former, *present});
  }
}

/// Worse if anything is missing, down or slower, and else better if anything is back or faster.
Trend trendOf(std::vector<Difference> differences, const Inventory& host) {
  dropNotes(differences);
  const auto has = [&](Direction direction) {
    return std::ranges::count(differences, direction, &Difference::direction) > 0;
  };
  if (differences.empty()) return Trend::None;
  if (has(Direction::Worse)) return Trend::Worse;
  if (std::ranges::count(differences, DifferenceKind::Replaced, &Difference::kind) == std::ssize(differences))
    return Trend::Replaced;
  // What has come back may have come back down or slow, which the baseline cannot show.
  const auto faulty = findEvidentFaults(host);
  const bool isStillFaulty = std::ranges::any_of(differences, [&](const Difference& each) {
    return each.device && std::ranges::count(faulty, each.device) > 0;
  });
  return has(Direction::Better) && !isStillFaulty ? Trend::Better : Trend::Changed;
}

/// What has become of one host.
struct Change {
  Comparison comparison{};
  Trend trend = Trend::None;
  std::vector<Gap> gaps{};
  std::size_t unseenAccelerators = 0;
};

Change changeBetween(const Inventory& before, const Inventory& after, const DiffOptions& options) {
  Change change{.gaps = gapsOf(after), .unseenAccelerators = countUnseenAccelerators(after)};
  for (auto& gap : gapsOf(before)) {
    if (!gap.matters || std::ranges::count(change.gaps, gap) > 0) continue;
    gap.why += ", in the baseline";
    change.gaps.push_back(std::move(gap));
  }
  if (before == after) return change;
  change.comparison = compareHosts(before, after, options);
  auto& differences = change.comparison.differences;
  if (!options.ignored.contains(DifferenceKind::Replaced))
    addReplacements(before, after, Scope(after, options.selection), differences);
  change.trend = trendOf(differences, after);
  return change;
}

bool needsWorkAfterChange(const HostGroup& group) {
  const bool hasComeBackFaulty =
      std::ranges::count(group.differences, Direction::Better, &Difference::direction) > 0;
  return group.trend == Trend::Worse ||
         (group.trend == Trend::Changed && (group.needsWork || hasComeBackFaulty));
}

}  // namespace

FleetReport compareDays(const History& history, const std::string& baseline, DiffOptions options,
                        FleetAssessor& assessor) {
  const auto& catalogue = history.catalogue;
  options.relation = DiffOptions::Relation::SameHost;
  FleetReport report{.designs = {{.baseline = baseline}}, .unreadable = history.after.unreadable};
  std::map<std::string_view, Ticket> earlier;
  for (const auto& host : history.before.hosts) earlier.emplace(host.name, host.ticket);
  std::map<std::string_view, std::string_view> causesOfLoss;
  for (const auto& host : history.before.unreadable) causesOfLoss.emplace(host.name, host.cause);

  // Hosts that have kept their particulars have changed alike if they were and are of the same variants.
  using Tickets = std::pair<Ticket, Ticket>;
  HostGroups<std::pair<Tickets, bool>> byChange;
  std::vector<Tickets> firstOfEach;
  for (const auto& host : history.after.hosts) {
    if (const auto namesake = earlier.find(host.name); namesake != earlier.end()) {
      const Tickets own{namesake->second, host.ticket};
      const bool isSame = catalogue.haveSameParticulars(own.first, own.second);
      const Tickets variants{catalogue.variantOf(own.first), catalogue.variantOf(own.second)};
      if (byChange.add({isSame ? variants : own, isSame}, host.name) == firstOfEach.size())
        firstOfEach.push_back(own);
    } else if (const auto lost = causesOfLoss.find(host.name); lost != causesOfLoss.end()) {
      report.unreadable.push_back({host.name, fmt::format("its baseline: {}", lost->second)});
    } else {
      report.unpaired.push_back(host.name);
    }
  }

  GroupMaker maker;
  std::map<std::string, Tickets> ticketsOfFirstHosts;
  for (std::size_t index = 0; index < byChange.size(); ++index) {
    const auto& hosts = byChange[index].hosts;
    const auto [was, is] = ticketsOfFirstHosts[hosts.front()] = firstOfEach[index];
    auto change = changeBetween(catalogue.whole(was), catalogue.whole(is), options);
    auto& unseen = report.designs.front().unseenAccelerators;
    if (change.trend == Trend::None) unseen = std::max(unseen, change.unseenAccelerators);
    HostGroup own{.differences = change.comparison.differences, .needsWork = true};
    dropNotes(own.differences);
    assessor.add(assess(own, std::move(change.gaps), options), hosts);
    maker.add(std::move(change.comparison), hosts, change.trend);
  }
  for (auto& group : maker.finish()) {
    group.needsWork = needsWorkAfterChange(group);
    report.groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(report.groups, {}, [](const HostGroup& group) {
    return std::pair(group.trend, -std::ssize(group.hosts));
  });
  for (auto& group : std::span(report.groups).first(std::min(report.groups.size(), 1 + kMostShownGroups))) {
    if (!options.findsCosts || !mayCost(group.differences)) continue;
    const auto [was, is] = ticketsOfFirstHosts.at(group.hosts.front());
    group.costs = CostEstimator(catalogue.whole(was), options).costsOf(catalogue.whole(is));
  }
  for (auto& group : report.groups) std::ranges::sort(group.hosts, naturalLess);
  return report;
}

}  // namespace topo
