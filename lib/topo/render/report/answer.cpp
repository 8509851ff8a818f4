#include "topo/render/report/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/render/report/unchecked.hpp"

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
  if (count == all)
    return fmt::format("{} hosts {}", all == 2 ? "both" : fmt::format("all {}", all), ofSeveral);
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
    return {Unhealthy, "No: " + about(Unhealthy, "needs repair", "need repair", "there is a grave fault")};
  if (assessment.exitStatus(isStrict) == ExitStatus::Findings) return {Unhealthy, "No: " + warnings};
  if (assessment.verdict() == Verdict::Undecided)
    return {Undecided,
            "Cannot tell yet: " + about(Undecided, "was not fully checked", "were not fully checked",
                                        "some of the evidence could not be judged")};
  if (countIn(hosts, PartlySeen) > 0)
    return {PartlySeen,
            "Cannot tell yet: " + about(PartlySeen, "was only partly seen", "were only partly seen", "")};
  if (countIn(hosts, NoGpu) == hosts.size()) return {NoGpu, "Cannot tell: no GPU was found"};
  if (assessment.verdict() == Verdict::Degraded) return {Degraded, "Only with reservations: " + warnings};
  return {Healthy, "Yes: " + about(Healthy, "is healthy", "are healthy", "") +
                       (countIn(hosts, NoGpu) > 0 ? ", and the rest have no GPU" : "")};
}

std::string evidenceOf(const FleetHealth& health, const OutsideReports& outside) {
  std::vector<std::string> evidence{
      fmt::format("what {} reported", counted(health.fleet->hosts.size(), "host"))};
  if (outside.network)
    evidence.push_back("the wiring of " + counted(outside.network->network.wiring.cables.size(), "link"));
  if (outside.runs) {
    std::size_t runs = 0;
    for (const auto& series : outside.runs->series) runs += series.peaks.size();
    evidence.push_back(counted(runs, "measured run"));
  }
  return listed(evidence);
}

}  // namespace

HostState stateOf(const HostRow& host) {
  const auto verdict = host.verdict();
  if (verdict == Verdict::Unhealthy) return HostState::Unhealthy;
  if (verdict == Verdict::Undecided) return HostState::Undecided;
  const auto coverage = host.outcome->summary.coverage;
  if (coverage == Coverage::NoAccelerator) return HostState::NoGpu;
  if (coverage != Coverage::Whole) return HostState::PartlySeen;
  return verdict == Verdict::Degraded ? HostState::Degraded : HostState::Healthy;
}

Acceptance acceptanceOf(const FleetHealth& health, const std::vector<HostRow>& hosts,
                        const HealthViewing& viewing) {
  auto [state, headline] = headlineOf(health.assessment, hosts, viewing.isStrict);
  auto reason = fmt::format("This rests on {}.", evidenceOf(health, viewing.outside));
  const auto isOfNoHost = [](const FleetHealth::Shared& each) {
    return each.hosts.empty() && isWork(each.diagnostic);
  };
  if (const auto count = static_cast<std::size_t>(std::ranges::count_if(health.findings, isOfNoHost));
      count > 0)
    reason += fmt::format(" Besides the hosts counted here, {} in the network or the runs.",
                          count == 1 ? "1 fault is" : fmt::format("{} faults are", count));
  if (const auto gaps = uncheckedPartsOf(health, viewing).size(); gaps > 0)
    reason += fmt::format(" {} went unchecked.", counted(gaps, "thing"));
  return {state, std::move(headline), std::move(reason)};
}

}  // namespace topo
