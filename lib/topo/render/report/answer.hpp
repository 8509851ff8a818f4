#pragma once

#include <array>
#include <string>
#include <vector>

#include "topo/render/report/host_rows.hpp"
#include "topo/render/report/viewing.hpp"

namespace topo {

/// A verdict, in which a host without an error is healthy or degraded only if all of it was seen. The worst
/// is first.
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

/// Whether the cluster can be accepted, and on what evidence.
Acceptance acceptanceOf(const FleetHealth& health, const std::vector<HostRow>& hosts,
                        const HealthViewing& viewing);

}  // namespace topo
