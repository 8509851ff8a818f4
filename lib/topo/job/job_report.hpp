#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "topo/findings/verdict.hpp"
#include "topo/fleet/fleet_design.hpp"
#include "topo/job/beside_node.hpp"
#include "topo/job/log_reader.hpp"
#include "topo/job/measurements.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

/// All that `topo log` shows.
struct JobReport {
  ReadLogs logs;
  std::vector<JobFinding> findings{};  ///< the worst first, and of equals the one that usually matters most
  std::optional<JobBesidePlan> beside{};

  std::vector<Measurement> measurements{};
  Assessment assessment{};
};

struct LogOptions {
  const Inventory* node = nullptr;  ///< to set the job beside
  std::string nodeName{};
  std::set<Rule> ignored{};
  std::vector<Finding> faultsOfNode{};
  ReleaseChoice release{};                 ///< for a log that names none
  std::span<const FleetDesign> designs{};  ///< that the runs refer to; each is planned for its own
};

JobReport diagnoseJob(ReadLogs logs, const LogOptions& options, Remarks& remarks);

/// Whether the hosts of a finding are at fault. What all hosts share is no fault of theirs.
bool pointsToItsHosts(const JobFinding& finding, const JobLog& job);

/// The hosts that its errors point to, or if it has none its warnings.
std::vector<std::string> hostsToLookAt(const JobReport& report);

/// What a log does not show, with the subsystem of NCCL_DEBUG_SUBSYS that would.
struct Blank {
  std::string_view subject;
  std::string_view subsystem;
};
std::vector<Blank> blanksIn(const JobLog& job);

}  // namespace topo
