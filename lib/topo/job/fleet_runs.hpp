#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topo/fleet/fleet.hpp"
#include "topo/fleet/fleet_design.hpp"
#include "topo/fleet/joint_findings.hpp"
#include "topo/job/log_reader.hpp"
#include "topo/job/logged_model.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

/// What runs of nccl-tests say of a fleet. Hosts have the fleet's names, and speeds are GB/s.
struct FleetRuns {
  /// Runs of one test on hosts of the same designs.
  struct Series {
    std::string collective;
    std::size_t hostsPerRun;
    std::size_t ranks;
    std::int64_t mostBytes;
    std::vector<std::string> designs{};
    std::vector<double> peaks{};  ///< ascending
    double usual;
    std::optional<ModelledBandwidth> model;
  };
  /// Hosts that have measured less than their like, or than their plan.
  struct Shortfall {
    std::vector<std::string> hosts;
    double peak;
    double expected;
    bool isBesidePlan = false;
  };

  std::vector<Series> series{};  ///< the longest first
  /// Each host's best run in the longest series that includes it.
  std::map<std::string, double, std::less<>> peakOfHost{};
  std::vector<Shortfall> shortfalls{};
  JointFindings joint{};
};

/// Judges the runs as `topo log` does, but sets each only beside those on hosts of its own designs.
FleetRuns judgeFleetRuns(ReadLogs logs, const Fleet& fleet, const std::vector<FleetDesign>& designs,
                         const ReleaseChoice& release, Remarks& remarks);

}  // namespace topo
