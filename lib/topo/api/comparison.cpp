#include "topo/api/comparison.hpp"

#include <algorithm>
#include "topo/detect/opener.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/history.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

FleetReport compareWithEarlier(NodeOrFleet& earlier, const FleetRequest& request, Remarks& remarks,
                               const Progression& progress) {
  const auto& name = request.baselines.front();
  if (request.baselines.size() > 1 || request.byKind)
    throw Error(
        "{}: a fleet as the baseline pairs hosts by name, so it takes no other --baseline and no --by-kind",
        name);
  History history;
  const auto before = earlier.readHosts(history);
  HostList after;
  readHosts(after, request.inputs, history, progress);
  remarks.insert(remarks.end(), after.remarks.begin(), after.remarks.end());
  auto report = history.compare(inputName(name), before, after, request.options);
  if (after.unreadable.empty() && report.unpaired.size() == after.hosts.size())
    throw Error("nothing to compare: {} has no host of the same name as any of these", name);
  return report;
}

FleetReport compareHostsOf(const FleetRequest& request, Remarks& remarks, const Progression& progress) {
  std::vector<Baseline> baselines;
  for (const auto& operand : request.baselines) {
    NodeOrFleet opened(operand, remarks);
    if (opened.node() == nullptr) return compareWithEarlier(opened, request, remarks, progress);
    baselines.push_back({opened.node()->name(), withUnplacedAsInFile(opened.node()->inventory(remarks))});
  }
  Fleet fleet;
  readFleet(fleet, request.inputs, progress);
  remarks.insert(remarks.end(), fleet.remarks.begin(), fleet.remarks.end());
  if (fleet.unreadable.empty() && request.expectedHosts.empty() &&
      fleet.hosts.size() < (baselines.empty() ? 2U : 1U)) {
    throw Error("nothing to compare: found {}; give two or more, or --baseline",
                counted(fleet.hosts.size(), "host"));
  }
  return groupFleet(fleet, baselines, request.byKind, request.options);
}

}  // namespace

FleetReport compareFleet(const FleetRequest& request, Remarks& remarks, const Progression& progress) {
  auto expected = expandHosts(request.expectedHosts);
  auto report = compareHostsOf(request, remarks, progress);
  if (!request.options.ignored.empty() &&
      std::ranges::any_of(report.groups, [](const HostGroup& group) { return !group.costs.empty(); }))
    remarks.emplace_back(kCostIsOfWholeHost);
  findSilentHosts(report, std::move(expected));
  return report;
}

}  // namespace topo
