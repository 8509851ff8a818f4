#pragma once

#include <functional>
#include <vector>

#include "topo/fleet/fleet.hpp"
#include "topo/fleet/fleet_design.hpp"
#include "topo/fleet/joint_findings.hpp"
#include "topo/health/health.hpp"

namespace topo {

/// Judges the hosts that were read by evidence from outside them, such as a dump of their network.
using OutsideJudge = std::function<JointFindings(const Fleet&, const std::vector<FleetDesign>&)>;

/// Drops the findings that a site ignores, and makes errors of those that it raises.
void applyPolicy(const HealthOptions& options, JointFindings& joint);

}  // namespace topo
