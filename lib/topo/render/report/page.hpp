#pragma once

#include <string>

#include "topo/health/fleet_health.hpp"
#include "topo/render/report/viewing.hpp"

namespace topo {

/// One HTML file that needs no other. `plainText` is shown where scripts do not run. The same input gives the
/// same bytes.
std::string renderReportPage(const FleetHealth& health, const HealthViewing& viewing,
                             std::string_view plainText);

}  // namespace topo
