#pragma once

#include "topo/diff/fleet.hpp"
#include "topo/diff/fleet_report.hpp"

namespace topo {

struct Baseline {
  std::string name;
  Inventory node;
};

/// Groups each design's hosts around its baseline, or else around its largest group; of equals, the better or
/// else the first. Unless `byKind`, a design without a baseline differs from the first.
FleetReport groupFleet(const Fleet& fleet, const std::vector<Baseline>& baselines, bool byKind,
                       const DiffOptions& options);

}  // namespace topo
