#include "topo/api/checkup.hpp"

#include "topo/api/network_survey.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/health/standard.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

std::vector<Baseline> expectedNodesOf(const CheckRequest& request, Remarks& remarks) {
  std::vector<Baseline> nodes;
  nodes.reserve(request.expected.size());
  for (const auto& operand : request.expected)
    nodes.push_back({operand, withUnplacedAsInFile(OpenedNode::open(operand, remarks).inventory(remarks))});
  return nodes;
}

/// Nothing if the request has no such evidence.
OutsideJudge outsideJudgeOf(const CheckRequest& request, Remarks& remarks) {
  if (request.network.empty()) return {};
  return [evidence = readWiring(request.network, remarks)](const Fleet& fleet) {
    return judgeNetwork(evidence, fleet, {}).jointFindings();
  };
}

}  // namespace

void CheckRequest::ignore(std::string_view name) {
  if (const auto kind = findDifferenceKind(name)) {
    options.ignoredKinds.insert(*kind);
  } else {
    options.ignored.insert(ruleNamed(name).rule);
  }
}

HealthReport checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks) {
  if (!request.expectedHosts.empty())
    throw Error("--hosts names the hosts of a fleet, and {} is one node", node.name());
  const auto& options = request.options;
  const auto expected = expectedNodesOf(request, remarks);
  // What detection would remark on, the findings say.
  Remarks saidByFindings;
  auto inventory = node.inventory(saidByFindings);
  if (!inventory.name) inventory.name = node.nameByFile();
  remarkIfPastKnown(options.release.over(releaseOf(inventory)), remarks);
  // One node beside one other is compared with it, whatever they are.
  const auto* closest = expected.size() == 1
                            ? expected.data()
                            : closestBaseline(inventory, expected, diffOptionsFor(options, false));
  std::optional<Standard> standard;
  if (closest != nullptr) standard.emplace(closest->node, options);
  auto report = checkHealth(std::move(inventory), node.machine(), standard ? &*standard : nullptr, options);
  if (!expected.empty() && !standard) reportUnexpectedDesign(*report.node, options, report);
  for (const auto& gap : report.gaps) {
    if (gap.kind == Gap::Kind::Form) remarks.push_back(describe(gap));
  }
  if (const auto judge = outsideJudgeOf(request, remarks)) addFromOutside(judge, options, report);
  return report;
}

FleetHealth checkFleet(NodeOrFleet& fleet, const CheckRequest& request, Remarks& remarks) {
  return checkHosts(fleet,
                    {.options = request.options,
                     .expectedNodes = expectedNodesOf(request, remarks),
                     .expectedHosts = expandHosts(request.expectedHosts),
                     .judgeFromOutside = outsideJudgeOf(request, remarks)},
                    remarks);
}

}  // namespace topo
