#pragma once

#include <vector>

#include "topo/health/fleet_health.hpp"
#include "topo/render/report/viewing.hpp"

namespace topo {

/// The report's gaps, what its options have left out, and the evidence that was not given. Those that matter
/// are first.
std::vector<Gap> uncheckedPartsOf(const FleetHealth& health, const HealthViewing& viewing);

}  // namespace topo
