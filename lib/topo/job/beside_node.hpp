#pragma once

#include <optional>
#include <string>

#include "topo/base/error.hpp"
#include "topo/job/job_finding.hpp"
#include "topo/job/logged_model.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

/// A job's rings on one host beside those that are planned for a node.
struct JobBesidePlan {
  std::string node;
  std::string host;
  std::optional<RingResult> logged{};
  std::optional<RingResult> planned{};
  bool isCertain = false;
};

/// Holds the host of the node's name, or failing that the first, against the node.
JobBesidePlan compareWithNode(const JobLog& job, const Inventory& node, const std::string& name,
                              const ReleaseChoice& release, JobFindings& findings, Remarks& remarks);

/// What the node's plan expects of a run on hosts like it; nothing if it cannot be planned.
std::optional<ModelledBandwidth> planRun(const JobLog& job, const TestRun& run, const Inventory& node,
                                         const std::string& name, const ReleaseChoice& release);

}  // namespace topo
