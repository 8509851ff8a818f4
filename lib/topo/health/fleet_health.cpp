#include "topo/health/fleet_health.hpp"

#include <algorithm>

#include "topo/fleet/host_range.hpp"

namespace topo {

void FleetChecker::forEachFinding(const HealthReport& report,
                                  const std::function<void(const Said&, const Finding&)>& visit) {
  const auto visitAll = [&](const std::vector<Finding>& findings, const std::string& file) {
    for (const auto& finding : findings)
      visit({finding.severity, finding.rule, finding.device, file, finding.message()}, finding);
  };
  visitAll(report.diagnostics, "");
  for (const auto& file : report.files) visitAll(file.diagnostics, file.source->name());
}

HostVisitor::Taken FleetChecker::take(const OpenedNode& node) {
  Remarks saidByFindings;
  auto inventory = node.inventory(saidByFindings);
  auto name = inventory.name.value_or("");
  auto report = checkHealth(std::move(inventory), node.machine(), options_);
  AllSaid all;
  forEachFinding(report,
                 [&](const Said& said, const Finding& finding) { all.emplace_back(said, finding.notes); });
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = tickets_.try_emplace({report.coverage, std::move(all)}, reports_.size());
  if (isNew) reports_.push_back(std::move(report));
  return {entry->second, std::move(name)};
}

FleetHealth FleetChecker::conclude(const HostList& hosts, std::vector<std::string> expected) const {
  std::vector<std::string_view> answered;
  answered.reserve(hosts.hosts.size() + hosts.unreadable.size());
  for (const auto& host : hosts.hosts) answered.emplace_back(host.name);
  for (const auto& host : hosts.unreadable) answered.emplace_back(host.name);
  FleetHealth health{.unreadable = hosts.unreadable, .silent = hostsNotAmong(answered, std::move(expected))};
  std::map<std::uint32_t, std::size_t> placeOfReport;
  std::map<Said, std::size_t> placeOfFinding;
  for (const auto& host : hosts.hosts) {
    const auto& report = reports_[host.ticket];
    const auto [verdict, isNewReport] = placeOfReport.try_emplace(host.ticket, health.verdicts.size());
    if (isNewReport) health.verdicts.push_back({report});
    health.verdicts[verdict->second].hosts.push_back(host.name);
    forEachFinding(report, [&](const Said& said, const Finding& finding) {
      const auto [place, isNew] = placeOfFinding.try_emplace(said, health.findings.size());
      if (isNew) health.findings.push_back({finding, std::get<3>(said)});
      // A note may name a host's own devices, so only those that hold on all the hosts stay.
      std::erase_if(health.findings[place->second].diagnostic.notes,
                    [&](const std::string& note) { return std::ranges::count(finding.notes, note) == 0; });
      auto& names = health.findings[place->second].hosts;
      if (names.empty() || names.back() != host.name) names.push_back(host.name);
    });
  }
  std::ranges::stable_sort(health.findings, {}, [](const FleetHealth::Shared& each) {
    return std::pair(-static_cast<int>(each.diagnostic.severity), each.hosts.size());
  });
  return health;
}

}  // namespace topo
