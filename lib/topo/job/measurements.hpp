#pragma once

#include <functional>

#include "topo/job/job_finding.hpp"
#include "topo/job/logged_model.hpp"
#include "topo/job/slow_hosts.hpp"

namespace topo {

/// What a series of runs has measured, beside what it should have.
struct Measurement {
  RunSeries series;
  std::optional<ModelledBandwidth> model{};
  /// Whether the model could tell if the runs are fast enough. It is doubtful if they seem not to be.
  enum class Judged : std::uint8_t { No, Doubtfully, Yes };
  Judged judged = Judged::No;

  const TestRun& first() const { return *series.runs.front(); }
  const TestRun& best() const;
  /// Whether even its best run is further below the model than sound systems are.
  bool isFarBelow() const;
  /// Whether even its best run is further below the model than a wrong model could explain.
  bool isBeyondDoubt() const;
};

/// What a node's plan expects of a run like this one, if it can be planned.
using RunPlanner = std::function<std::optional<ModelledBandwidth>(const TestRun& run)>;

/// The results point into the job.
std::vector<Measurement> checkMeasurements(const JobLog& job, const RunPlanner& planner,
                                           JobFindings& findings);

}  // namespace topo
