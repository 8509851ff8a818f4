#include "topo/health/lone_host.hpp"

#include <algorithm>

namespace topo {
namespace {

std::shared_ptr<const Fleet> fleetOfOne(const HealthReport& report) {
  auto alone = std::make_shared<Fleet>();
  auto taken = alone->catalogue.fileWithPorts(*report.node);
  alone->hosts.push_back({report.name, taken.ticket, taken.domain, std::move(taken.ports)});
  return alone;
}

std::vector<FleetDesign> designsOfOne(const HealthReport& report) {
  return {{designNameOf(0), *report.node, {0}}};
}

}  // namespace

void addFromOutside(const OutsideJudge& judge, const HealthOptions& options, HealthReport& report) {
  const auto alone = fleetOfOne(report);
  const auto& name = alone->hosts.front().name;
  auto joint = judge(*alone, designsOfOne(report));
  applyPolicy(options, joint);
  const auto isOwn = [&](const std::vector<std::string>& hosts) {
    return std::ranges::count(hosts, name) > 0;
  };
  HealthReport own;
  for (auto& [finding, hosts, place] : joint.findings) {
    if (isOwn(hosts) ||
        (hosts.empty() && finding.rule == Rule::NotChecked && finding.severity != Severity::Note))
      own.diagnostics.push_back(std::move(finding));
  }
  for (auto& gap : joint.gaps) {
    if (!isOwn(gap.hosts) && !(gap.hosts.empty() && gap.matters)) continue;
    gap.hosts.clear();
    if (gap.matters) report.coverage = Coverage::Failed;
    own.gaps.push_back(std::move(gap));
  }
  report.add(own);
}

FleetHealth asFleetOfOne(const HealthReport& report) {
  auto gaps = report.gaps;
  for (auto& gap : gaps) gap.hosts = {report.name};
  const auto summary = report.summary();
  FleetHealth health{.assessment = {summary.assessment.counts(), std::move(gaps)},
                     .designs = designsOfOne(report),
                     .fleet = fleetOfOne(report)};
  health.outcomes.push_back({.summary = summary,
                             .hosts = {report.name},
                             .nameplates = {HostNameplates::of(*report.node)},
                             .variant = health.fleet->hosts.front().ticket,
                             .costs = report.costs});
  for (const auto& finding : report.diagnostics) health.findings.push_back({finding, "", {report.name}});
  for (const auto& file : report.files) {
    for (const auto& finding : file.diagnostics)
      health.findings.push_back({finding, file.source->name(), {report.name}});
  }
  std::ranges::stable_sort(health.findings, std::greater(),
                           [](const FleetHealth::Shared& each) { return each.diagnostic.severity; });
  return health;
}

}  // namespace topo
