#include "topo/api/checkup.hpp"

#include "topo/api/network_survey.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/health/lone_host.hpp"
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

/// Reads the evidence at once, so that a wrong name costs no check of a fleet. Each judge may be called once,
/// and leaves its report in `reports`.
std::vector<OutsideJudge> outsideJudgesOf(const CheckRequest& request, OutsideReports& reports,
                                          Remarks& remarks) {
  using Designs = std::vector<FleetDesign>;
  std::vector<OutsideJudge> judges;
  if (!request.network.empty()) {
    const auto evidence = std::make_shared<NetworkEvidence>(readWiring(request.network, remarks));
    judges.emplace_back([evidence, &reports](const Fleet& fleet, const Designs& /*designs*/) {
      return reports.network.emplace(judgeNetwork(std::move(*evidence), fleet, {})).jointFindings();
    });
  }
  if (!request.runs.empty()) {
    const auto logs = std::make_shared<ReadLogs>(readLogs(request.runs, remarks));
    if (logs->job.runs.empty())
      throw Error("{}: holds no table of nccl-tests or rccl-tests; `topo log` reads the log of a job",
                  inputName(request.runs.front()));
    judges.emplace_back([logs, &request, &reports, &remarks](const Fleet& fleet, const Designs& designs) {
      return reports.runs
          .emplace(judgeFleetRuns(std::move(*logs), fleet, designs, request.options.release, remarks))
          .joint;
    });
  }
  return judges;
}

}  // namespace

void CheckRequest::ignore(std::string_view name) {
  if (const auto kind = findDifferenceKind(name)) {
    options.ignoredKinds.insert(*kind);
  } else {
    options.ignored.insert(ruleNamed(name).rule);
  }
}

Checked<HealthReport> checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks) {
  if (!request.expectedHosts.empty())
    throw Error("--hosts names the hosts of a fleet, and {} is one node", node.name());
  const auto& options = request.options;
  const auto expected = expectedNodesOf(request, remarks);
  Checked<HealthReport> checked;
  const auto judges = outsideJudgesOf(request, checked.outside, remarks);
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
  checked.health = std::move(report);
  for (const auto& judge : judges) addFromOutside(judge, options, checked.health);
  return checked;
}

Checked<FleetHealth> checkFleet(NodeOrFleet& fleet, const CheckRequest& request, Remarks& remarks) {
  Checked<FleetHealth> checked;
  checked.health = checkHosts(fleet,
                              {.options = request.options,
                               .expectedNodes = expectedNodesOf(request, remarks),
                               .expectedHosts = expandHosts(request.expectedHosts),
                               .outsideJudges = outsideJudgesOf(request, checked.outside, remarks)},
                              remarks);
  return checked;
}

}  // namespace topo
