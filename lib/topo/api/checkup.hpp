#pragma once

#include "topo/health/fleet_health.hpp"

namespace topo {

struct CheckRequest {
  std::optional<std::string> expected{};  ///< a known good node in any form, or a template
  HealthOptions options{};                ///< but for their `expected`
  std::string expectedHosts{};            ///< of a fleet, as a range

  /// Takes the name of a rule, or of a kind of difference. Any other is an Error.
  void ignore(std::string_view name);
};

/// Checks as much as the node's form shows, and remarks on what it does not.
HealthReport checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks);

FleetHealth checkFleet(NodeOrFleet& fleet, const CheckRequest& request, Remarks& remarks);

}  // namespace topo
