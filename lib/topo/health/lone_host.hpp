#pragma once

#include "topo/health/fleet_health.hpp"

namespace topo {

// One node, for what works on fleets.

/// Adds to the report on one node what the judge finds of that node.
void addFromOutside(const OutsideJudge& judge, const HealthOptions& options, HealthReport& report);

/// The report on one node as that on a fleet of one.
FleetHealth asFleetOfOne(const HealthReport& report);

}  // namespace topo
