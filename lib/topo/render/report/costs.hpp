#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/health/fleet_health.hpp"
#include "topo/render/report/viewing.hpp"

namespace topo {

struct CostLine {
  std::vector<std::string> hosts;
  std::string text;
  std::optional<double> shareLost{};
};

/// The GPUs that are out, and then the losses of bandwidth from the largest.
std::vector<CostLine> costLinesOf(const FleetHealth& health, const OutsideReports& outside);

}  // namespace topo
