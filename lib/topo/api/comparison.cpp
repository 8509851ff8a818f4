#include "topo/api/comparison.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/grouping.hpp"
#include "topo/diff/history.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/trim/scope.hpp"

namespace topo {
namespace {

/// Finds an entry of a selection that matches nothing on any node, by which all would look alike.
class SelectionCheck {
 public:
  explicit SelectionCheck(const Selection& selection) : selection_(selection) {}

  void see(const Inventory& node) {
    std::vector<std::string> absent;
    for (const auto& [gpus, nics, isWhollyAbsent] : findAbsentEntries(node, selection_)) {
      auto entry = gpus != nullptr ? "--gpus names " + gpus->text : "--nics names " + nics->text;
      if (isWhollyAbsent && (!unmatched_ || std::ranges::count(*unmatched_, entry) > 0))
        absent.push_back(std::move(entry));
    }
    unmatched_ = std::move(absent);
  }

  void see(const Catalogue& catalogue, const HostList& list) {
    for (const auto& host : list.hosts) {
      if (selection_.empty() || (unmatched_ && unmatched_->empty())) return;
      if (seen_.insert(catalogue.variantOf(host.ticket)).second) see(catalogue.common(host.ticket));
    }
  }

  void requireMatches() const {
    if (unmatched_ && !unmatched_->empty())
      throw Error("{}, which none of the hosts has", unmatched_->front());
  }

 private:
  const Selection& selection_;
  std::set<Ticket> seen_;
  std::optional<std::vector<std::string>> unmatched_;
};

FleetReport compareWithEarlier(NodeOrFleet& earlier, const FleetRequest& request, Remarks& remarks,
                               const Progression& progress) {
  const auto& name = request.baselines.front();
  if (request.baselines.size() > 1 || request.byKind)
    throw Error(
        "{}: a fleet as the baseline pairs hosts by name, so it takes no other --baseline and no --by-kind",
        name);
  auto expected = expandHosts(request.expectedHosts);
  Catalogue catalogue(SIZE_MAX);
  const auto before = earlier.readHosts(catalogue);
  HostList after;
  readHosts(after, request.inputs, catalogue, progress);
  remarks.insert(remarks.end(), after.remarks.begin(), after.remarks.end());
  SelectionCheck selection(request.options.selection);
  selection.see(catalogue, before);
  selection.see(catalogue, after);
  selection.requireMatches();

  FleetAssessor assessor;
  auto report = compareDays({catalogue, before, after}, inputName(name), request.options, assessor);
  if (after.unreadable.empty() && report.unpaired.size() == after.hosts.size())
    throw Error("nothing to compare: {} has no host of the same name as any of these", name);
  if (!report.unpaired.empty())
    assessor.add({{}, {{Gap::Kind::Unpaired, "the host", "it is not in the baseline"}}}, report.unpaired);
  for (const auto& host : before.hosts) expected.push_back(host.name);
  assessor.addUnreadable(report.unreadable);
  assessor.addAbsent(after, std::move(expected));
  report.assessment = assessor.finish();
  return report;
}

FleetReport compareHostsOf(const FleetRequest& request, Remarks& remarks, const Progression& progress) {
  std::vector<Baseline> baselines;
  for (const auto& operand : request.baselines) {
    NodeOrFleet opened(operand, remarks);
    if (opened.node() == nullptr) return compareWithEarlier(opened, request, remarks, progress);
    baselines.push_back({opened.node()->name(), withUnplacedAsInFile(opened.node()->inventory(remarks))});
  }
  auto expected = expandHosts(request.expectedHosts);
  Fleet fleet;
  readHosts(fleet, request.inputs, fleet.catalogue, progress);
  remarks.insert(remarks.end(), fleet.remarks.begin(), fleet.remarks.end());
  if (fleet.unreadable.empty() && expected.empty() && fleet.hosts.size() + baselines.size() < 2)
    throw Error("nothing to compare: found {}; give two or more, or --baseline",
                counted(fleet.hosts.size(), "host"));
  SelectionCheck selection(request.options.selection);
  for (const auto& baseline : baselines) selection.see(baseline.node);
  selection.see(fleet.catalogue, fleet);
  selection.requireMatches();

  auto options = request.options;
  fleet.isPair = request.inputs.size() + baselines.size() == 2 && fleet.hosts.size() <= request.inputs.size();
  if (fleet.isPair) options.relation = DiffOptions::Relation::Pair;
  FleetAssessor assessor;
  auto report = groupFleet(fleet, baselines, request.byKind, options, assessor);
  for (const auto& group : report.groups) {
    if (report.designs[group.design].isAlone && !group.differs() && report.isByKind)
      assessor.add({{}, {{Gap::Kind::Unpaired, "the host", "no other is of its design"}}}, group.hosts);
  }
  assessor.addUnreadable(fleet.unreadable);
  // Hosts that were named one by one are all that were meant.
  if (!expected.empty() || request.inputs.size() == 1) assessor.addAbsent(fleet, std::move(expected));
  report.assessment = assessor.finish();
  return report;
}

}  // namespace

FleetReport compareFleet(const FleetRequest& request, Remarks& remarks, const Progression& progress) {
  auto report = compareHostsOf(request, remarks, progress);
  if (!request.options.ignored.empty() &&
      std::ranges::any_of(report.groups, [](const HostGroup& group) { return !group.costs.empty(); }))
    remarks.emplace_back(kCostIsOfWholeHost);
  return report;
}

}  // namespace topo
