#pragma once

#include <string>

#include "topo/health/fleet_health.hpp"

namespace topo {

/// A header, and a row for each host. No spreadsheet takes a cell of it for a formula.
std::string renderHostsAsCsv(const FleetHealth& health);

}  // namespace topo
