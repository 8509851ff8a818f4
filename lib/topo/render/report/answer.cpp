#include "topo/render/report/answer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/fleet/host_range.hpp"

namespace topo {
namespace {

std::size_t countIn(const std::vector<HostRow>& hosts, HostState state) {
  return static_cast<std::size_t>(
      std::ranges::count(hosts, state, [](const HostRow& host) { return stateOf(host); }));
}

/// `3 of 256 hosts need`, or `this host needs`.
std::string someHosts(std::size_t count, std::size_t all, std::string_view ofOne,
                      std::string_view ofSeveral) {
  if (all == 1) return fmt::format("this host {}", ofOne);
  if (count == all) return fmt::format("all {} hosts {}", all, ofSeveral);
  return fmt::format("{} of {} hosts {}", count, all, count == 1 ? ofOne : ofSeveral);
}

std::pair<HostState, std::string> headlineOf(const Assessment& assessment, const std::vector<HostRow>& hosts,
                                             bool isStrict) {
  using enum HostState;
  // A fault of a switch or of a whole run is no host's.
  const auto about = [&](HostState state, std::string_view ofOne, std::string_view ofSeveral,
                         std::string_view ofNone) {
    const auto count = countIn(hosts, state);
    return count > 0 ? someHosts(count, hosts.size(), ofOne, ofSeveral) : std::string(ofNone);
  };
  const auto warnings =
      about(Degraded, "has a lesser fault", "have lesser faults", "there are lesser faults");
  if (assessment.counts().errors > 0)
    return {Unhealthy, "No: " + about(Unhealthy, "needs repair", "need repair", "there are errors")};
  if (assessment.verdict() == Verdict::Undecided)
    return {Undecided, "Cannot tell yet: " + about(Undecided, "could not be checked", "could not be checked",
                                                   "some of the evidence could not be judged")};
  if (assessment.verdict() == Verdict::Degraded)
    return isStrict ? std::pair(Unhealthy, "No: " + warnings)
                    : std::pair(Degraded, "Only with reservations: " + warnings);
  if (countIn(hosts, PartlySeen) > 0)
    return {PartlySeen,
            "Cannot tell yet: " + about(PartlySeen, "was only partly seen", "were only partly seen", "")};
  const auto healthy = countIn(hosts, Healthy);
  if (healthy == 0) return {NoGpu, "Cannot tell: no GPU was found"};
  return {Healthy, "Yes: " + about(Healthy, "is healthy", "are healthy", "") +
                       (healthy < hosts.size() ? ", and the rest have no GPU" : "")};
}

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
                  1 - static_cast<double>(out) / static_cast<double>(all)};
}

/// They may be storage servers, or hosts that were left out by mistake.
std::vector<std::string> hostsOnlyInWiring(const FleetHealth& health, const OutsideReports& outside) {
  if (!outside.network || health.fleet->hosts.size() == 1) return {};
  std::vector<std::string> wired;
  for (const auto& host : outside.network->network.seating.hosts) wired.push_back(host.name);
  std::vector<std::string_view> named;
  for (const auto& host : health.fleet->hosts) named.emplace_back(host.name);
  for (const auto& host : health.unreadable) named.emplace_back(host.name);
  for (const auto& host : hostsWith(Gap::Kind::Silent, health.assessment)) named.emplace_back(host);
  return hostsNotAmong(named, std::move(wired));
}

double shareLeftBy(const PlanCost& cost) {
  return cost.before > 0 ? cost.after / cost.before : 1;
}

}  // namespace

HostState stateOf(const HostRow& host) {
  switch (host.verdict()) {
    case Verdict::Unhealthy: return HostState::Unhealthy;
    case Verdict::Undecided: return HostState::Undecided;
    case Verdict::Degraded: return HostState::Degraded;
    case Verdict::Healthy: break;
  }
  const auto coverage = host.outcome->summary.coverage;
  if (coverage == Coverage::NoAccelerator) return HostState::NoGpu;
  return coverage == Coverage::Whole ? HostState::Healthy : HostState::PartlySeen;
}

Acceptance acceptanceOf(const FleetHealth& health, const std::vector<HostRow>& hosts,
                        const OutsideReports& outside, bool isStrict) {
  auto [state, headline] = headlineOf(health.assessment, hosts, isStrict);
  std::vector<std::string> evidence{
      fmt::format("what {} reported", counted(health.fleet->hosts.size(), "host"))};
  if (outside.network)
    evidence.push_back("the wiring of " + counted(outside.network->network.wiring.cables.size(), "link"));
  if (outside.runs) {
    std::size_t runs = 0;
    for (const auto& series : outside.runs->series) runs += series.peaks.size();
    evidence.push_back(counted(runs, "measured run"));
  }
  const auto last = evidence.back();
  evidence.pop_back();
  const auto gaps = uncheckedPartsOf(health, outside).size();
  return {state, std::move(headline),
          fmt::format("This rests on {}{}{}.{}", fmt::join(evidence, ", "), evidence.empty() ? "" : " and ",
                      last, gaps == 0 ? "" : fmt::format(" {} went unchecked.", counted(gaps, "thing")))};
}

double shareLeftOn(const FleetHealth::Outcome& hosts) {
  double least = 1;
  for (const auto& cost : hosts.costs) least = std::min(least, shareLeftBy(cost));
  return least;
}

std::vector<CostLine> costLinesOf(const FleetHealth& health, const OutsideReports& outside) {
  HostGroups<std::pair<double, std::string>> byLoss;
  for (const auto& outcome : health.outcomes) {
    if (shareLeftOn(outcome) == 1 || !outcome.summary.worst) continue;
    const auto worst = std::ranges::min(outcome.costs, {}, shareLeftBy);
    byLoss.addAll({shareLeftBy(worst), "by the plan, " + describe(worst)}, outcome.hosts);
  }
  for (const auto& [name, peak, usual] :
       outside.runs ? outside.runs->slowHosts : std::vector<FleetRuns::SlowHost>())
    byLoss.add({peak / usual, fmt::format("measured {} GB/s, where others reach {}", formatNumber(peak),
                                          formatNumber(usual))},
               name);
  std::vector<CostLine> lines;
  for (const auto& [loss, hosts] : byLoss) lines.push_back({hosts, loss->second, loss->first});
  std::ranges::stable_sort(lines, {}, &CostLine::shareLeft);
  const auto isFault = [](const FleetHealth::Shared& each) {
    return each.diagnostic.severity != Severity::Note && each.diagnostic.rule != Rule::NotChecked;
  };
  if (lines.empty() && std::ranges::any_of(health.findings, isFault))
    lines.push_back({{}, "No loss of bandwidth could be put in figures. Each fault says what it does."});
  if (const auto idle = idleGpusLine(health)) lines.insert(lines.begin(), *idle);
  return lines;
}

std::vector<Gap> uncheckedPartsOf(const FleetHealth& health, const OutsideReports& outside) {
  auto gaps = health.assessment.gaps();
  std::ranges::stable_sort(gaps, std::greater(), &Gap::matters);
  if (auto strangers = hostsOnlyInWiring(health, outside); !strangers.empty())
    gaps.push_back({Gap::Kind::Form, "the hosts themselves",
                    "the wiring shows them, but they are not in the fleet", false, std::move(strangers)});
  if (!outside.network)
    gaps.push_back({Gap::Kind::Form, "the wiring between hosts", "no --network was given"});
  if (!outside.runs)
    gaps.push_back({Gap::Kind::Form, "the bandwidth that jobs really reach", "no --runs was given"});
  return gaps;
}

}  // namespace topo
