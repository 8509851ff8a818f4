#pragma once

#include "topo/api/validation.hpp"
#include "topo/fleet/hosts.hpp"

namespace topo {

/// Validates each file against each host of a fleet, and reports once for the hosts on which it fares alike.
Tally validateAgainstFleet(const FilesToValidate& files, NodeOrFleet& fleet, const ValidationRun& run);

}  // namespace topo
