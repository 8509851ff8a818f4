#pragma once

#include <vector>

#include "topo/diff/designs.hpp"
#include "topo/fleet/fleet_assessment.hpp"

namespace topo {

/// Groups each design's hosts around its baseline, or else around its best hosts. Unless `byKind`, a design
/// without a baseline differs from the first. The hosts' assessments go to `assessor`.
FleetReport groupFleet(const Fleet& fleet, const std::vector<Baseline>& baselines, bool byKind,
                       const DiffOptions& options, FleetAssessor& assessor);

}  // namespace topo
