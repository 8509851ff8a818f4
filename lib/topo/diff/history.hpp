#pragma once

#include <string>

#include "topo/diff/fleet_report.hpp"
#include "topo/fleet/catalogue.hpp"
#include "topo/fleet/fleet_assessment.hpp"

namespace topo {

/// A fleet on two days. Both lists have been read into the catalogue, which has kept every host whole.
struct History {
  const Catalogue& catalogue;
  const HostList& before;
  const HostList& after;
};

/// Compares each host with its namesake. The assessments of those that have one go to `assessor`.
FleetReport compareDays(const History& history, const std::string& baseline, DiffOptions options,
                        FleetAssessor& assessor);

}  // namespace topo
