#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/plan/bottlenecks.hpp"
#include "topo/plan/failures.hpp"

namespace topo {

/// All that `topo plan` shows.
struct PlanReport {
  /// A job's plan, and where the number of hosts was not given, that of a job on one host too.
  struct Plans {
    Plan main;
    std::optional<Plan> alone{};

    std::vector<const Plan*> all() const { return alone ? std::vector{&main, &*alone} : std::vector{&main}; }
  };

  std::string name;
  PlanSubject subject;
  Plans plans;
  std::vector<std::string> changes{};      ///< `without mlx5_0`
  std::optional<std::string> file{};       ///< that the machine is given; `unchanged` then lacks only that
  std::optional<Plans> unchanged{};        ///< nothing without changes, or if only they allow a plan
  std::optional<Release> formerRelease{};  ///< `unchanged` then differs only in that
  std::optional<std::vector<AllReduceTiming>> sizes{};
  std::vector<Bottleneck> bottlenecks{};
  std::vector<Finding> diagnostics{};
  std::optional<std::vector<FailureClass>> failures{};
  std::vector<Gap> gaps{};

  Assessment assessment() const { return {countsOf(diagnostics), gaps}; }
};

}  // namespace topo
