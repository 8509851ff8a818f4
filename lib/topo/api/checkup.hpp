#pragma once

#include "topo/health/fleet_health.hpp"
#include "topo/render/report/viewing.hpp"

namespace topo {

struct CheckRequest {
  std::vector<std::string> expected{};  ///< known good nodes in any form, or templates, one for each design
  HealthOptions options{};
  std::string expectedHosts{};         ///< of a fleet, as a range
  std::vector<std::string> network{};  ///< dumps of the fabric, or reports of lldpctl
  std::vector<std::string> runs{};     ///< output of nccl-tests

  /// Takes the name of a rule, or of a kind of difference. Any other is an Error.
  void ignore(std::string_view name);
};

template <class Health>
struct Checked {
  Health health{};
  OutsideReports outside{};
};

/// Checks as much as the node's form shows, and remarks on what it does not.
Checked<HealthReport> checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks);

Checked<FleetHealth> checkFleet(NodeOrFleet& fleet, const CheckRequest& request, Remarks& remarks);

}  // namespace topo
