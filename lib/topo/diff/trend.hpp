#pragma once

#include "topo/diff/fleet_report.hpp"

namespace topo {

/// Worse if anything is missing, down or slower, and else better if anything is back or faster.
HostGroup::Trend trendOf(const std::vector<Difference>& differences);

}  // namespace topo
