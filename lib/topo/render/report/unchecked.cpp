#include "topo/render/report/unchecked.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"

namespace topo {
namespace {

/// They may be storage servers, or hosts that were left out by mistake.
std::vector<std::string> hostsOnlyOutside(const FleetHealth& health, const OutsideReports& outside) {
  if (health.fleet->hosts.size() == 1) return {};
  auto shown = outside.runs ? keysOf(outside.runs->peakOfHost) : std::vector<std::string>();
  if (outside.network) {
    for (const auto& host : outside.network->network.seating.hosts) {
      if (!outside.runs || !outside.runs->peakOfHost.contains(host.name)) shown.push_back(host.name);
    }
  }
  std::vector<std::string_view> named;
  for (const auto& host : health.fleet->hosts) named.emplace_back(host.name);
  for (const auto& host : health.unreadable) named.emplace_back(host.name);
  for (const auto& host : hostsWith(Gap::Kind::Silent, health.assessment)) named.emplace_back(host);
  return hostsNotAmong(named, std::move(shown));
}

void addWhatOptionsLeaveOut(const HealthOptions& options, std::vector<Gap>& gaps) {
  std::vector<std::string_view> ignored;
  ignored.reserve(options.ignored.size() + options.ignoredKinds.size());
  for (const auto rule : options.ignored) ignored.push_back(infoOf(rule).name);
  for (const auto kind : options.ignoredKinds) ignored.push_back(infoOf(kind).name);
  if (!ignored.empty())
    gaps.push_back({Gap::Kind::Form, fmt::format("{}", fmt::join(ignored, ", ")), "left out by --ignore"});
  if (!options.selection.empty())
    gaps.push_back({Gap::Kind::Form, "some GPUs or NICs", "left out by --gpus or --nics"});
}

}  // namespace

std::vector<Gap> uncheckedPartsOf(const FleetHealth& health, const HealthViewing& viewing) {
  const auto& outside = viewing.outside;
  std::vector<Gap> gaps;
  addWhatOptionsLeaveOut(viewing.options, gaps);
  if (!outside.network)
    gaps.push_back({Gap::Kind::Form, "the wiring between hosts", "no --network was given"});
  if (!outside.runs)
    gaps.push_back({Gap::Kind::Form, "the bandwidth that jobs really reach", "no --runs was given"});
  if (auto strangers = hostsOnlyOutside(health, outside); !strangers.empty())
    gaps.push_back({Gap::Kind::Form, "the hosts themselves",
                    "the wiring or the runs show them, but the fleet lacks them", false,
                    std::move(strangers)});
  gaps.insert(gaps.end(), health.assessment.gaps().begin(), health.assessment.gaps().end());
  std::ranges::stable_sort(gaps, std::greater(), &Gap::matters);
  return gaps;
}

}  // namespace topo
