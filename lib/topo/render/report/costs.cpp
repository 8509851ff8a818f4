#include "topo/render/report/costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "topo/base/text.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/render/report/host_rows.hpp"

namespace topo {
namespace {

std::size_t acceleratorsOf(const Inventory& node) {
  return static_cast<std::size_t>(std::ranges::count_if(
      node.devices, [](const Device& device) { return device.computes() && device.isPhysical(); }));
}

std::optional<CostLine> idleGpusLine(const FleetHealth& health) {
  std::size_t all = 0;
  std::size_t out = 0;
  for (const auto& outcome : health.outcomes) {
    const auto gpus = outcome.hosts.size() * acceleratorsOf(health.designs[outcome.design].best);
    all += gpus;
    if (outcome.summary.assessment.verdict() == Verdict::Unhealthy) out += gpus;
  }
  if (out == 0 || health.fleet->hosts.size() == 1) return std::nullopt;
  return CostLine{{},
                  fmt::format("{} of {} are on hosts that need repair", out, counted(all, "GPU")),
                  static_cast<double>(out) / static_cast<double>(all)};
}

double shareLostFrom(double before, double after) {
  return before > 0 ? 1 - after / before : 0;
}

}  // namespace

std::vector<CostLine> costLinesOf(const FleetHealth& health, const OutsideReports& outside) {
  HostGroups<std::pair<double, std::string>> byLoss;
  const auto lossOf = [](const PlanCost& cost) { return shareLostFrom(cost.before, cost.after); };
  for (const auto& outcome : health.outcomes) {
    if (outcome.costs.empty() || !outcome.summary.worst) continue;
    auto worst = std::ranges::max(outcome.costs, {}, lossOf);
    const auto* source = std::exchange(worst.isCertain, true) ? "by the plan" : "by an uncertain plan";
    byLoss.addAll({lossOf(worst), fmt::format("{}, {}", source, describe(worst))}, outcome.hosts);
  }
  if (outside.runs) {
    for (const auto& [hosts, peak, expected, isBesidePlan] : outside.runs->shortfalls)
      byLoss.addAll({shareLostFrom(expected, peak),
                     fmt::format("measured {} GB/s, where {} {:.0f}", formatNumber(peak),
                                 isBesidePlan ? "the plan has" : "others reach", expected)},
                    hosts);
  }
  std::vector<CostLine> lines;
  for (const auto& [loss, hosts] : byLoss) lines.push_back({hosts, loss->second, loss->first});
  std::ranges::stable_sort(lines, std::greater(), &CostLine::shareLost);
  if (lines.empty() && std::ranges::any_of(health.findings, isWork, &FleetHealth::Shared::diagnostic))
    lines.push_back({{}, "No loss of bandwidth could be put in figures. Each fault says what it does."});
  if (const auto idle = idleGpusLine(health)) lines.insert(lines.begin(), *idle);
  return lines;
}

}  // namespace topo
