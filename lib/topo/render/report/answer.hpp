#pragma once

// The top of the report: whether the cluster can be accepted, at what cost, and on what evidence.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "topo/render/report/host_rows.hpp"
#include "topo/render/report/outside_reports.hpp"

namespace topo {

/// A verdict, in which a host that shows no fault is healthy only if all of it was seen. The worst is first.
enum class HostState : std::uint8_t { Unhealthy, Undecided, Degraded, PartlySeen, NoGpu, Healthy };

struct HostStateInfo {
  std::string_view style;  ///< the page's class
  std::string_view words;
};
inline constexpr auto kHostStates = std::to_array<HostStateInfo>({{"unhealthy", "unhealthy"},
                                                                  {"undecided", "undecided"},
                                                                  {"degraded", "degraded"},
                                                                  {"partial", "partly seen"},
                                                                  {"partial", "without a GPU"},
                                                                  {"healthy", "healthy"}});

HostState stateOf(const HostRow& host);

struct Acceptance {
  HostState state;
  std::string headline;
  std::string reason;
};

Acceptance acceptanceOf(const FleetHealth& health, const std::vector<HostRow>& hosts,
                        const OutsideReports& outside, bool isStrict);

struct CostLine {
  std::vector<std::string> hosts;
  std::string text;
  std::optional<double> shareLeft{};
};

/// The share of its bandwidth that a job keeps on these hosts, at worst.
double shareLeftOn(const FleetHealth::Outcome& hosts);

/// The GPUs that are out, and then the losses of bandwidth from the largest.
std::vector<CostLine> costLinesOf(const FleetHealth& health, const OutsideReports& outside);

/// The report's gaps and the evidence that was not given. Those that matter are first.
std::vector<Gap> uncheckedPartsOf(const FleetHealth& health, const OutsideReports& outside);

}  // namespace topo
