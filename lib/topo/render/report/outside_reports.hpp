#pragma once

#include <optional>

#include "topo/job/fleet_runs.hpp"
#include "topo/network/network_report.hpp"

namespace topo {

/// What a check has made of evidence from outside the hosts. Their findings are among the check's own.
struct OutsideReports {
  std::optional<NetworkReport> network{};
  std::optional<FleetRuns> runs{};
};

}  // namespace topo
