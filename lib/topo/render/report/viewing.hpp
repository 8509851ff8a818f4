#pragma once

#include <optional>

#include "topo/health/health.hpp"
#include "topo/job/fleet_runs.hpp"
#include "topo/network/network_report.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// What a check has made of evidence from outside the hosts. Their findings are among the check's own.
struct OutsideReports {
  std::optional<NetworkReport> network{};
  std::optional<FleetRuns> runs{};
};

/// What a view of a check needs besides its report.
struct HealthViewing {
  bool isStrict;  ///< a warning fails a host too
  Style style;
  const HealthOptions& options;
  const OutsideReports& outside;
};

}  // namespace topo
