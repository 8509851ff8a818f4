#pragma once

#include <string>
#include <vector>

#include "topo/job/test_runs.hpp"

namespace topo {

/// Runs that should be as fast as each other, and what they say of their hosts.
struct RunSeries {
  std::vector<const TestRun*> runs{};
  double usual = 0;  ///< GB/s of the sound ones

  /// Hosts that are slow in every run that they take part in, each with those runs.
  struct Suspicion {
    std::vector<std::string> hosts;  ///< several where the runs cannot tell which it is
    std::vector<const TestRun*> runs;
  };
  std::vector<Suspicion> slowHosts{};
  std::vector<const TestRun*> slowRunsOfSoundHosts{};
  std::vector<std::string> untestedHosts{};  ///< that have run only with a slow one
};

/// The hosts that have failed in each of several runs, with partners that have not.
std::vector<RunSeries::Suspicion> findHostsBehind(const std::vector<TestRun>& runs,
                                                  const std::function<bool(const TestRun&)>& hasFailed);

/// Sorts the runs that have rows by their designs, collective and size, the longest series first.
std::vector<RunSeries> judgeRuns(const std::vector<TestRun>& runs);

}  // namespace topo
