#pragma once

#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/plan/bottlenecks.hpp"

namespace topo {

/// Where a plan leaves much of the hardware unused or asks too much of it, and what would help. The worst
/// come first.
std::vector<Finding> adviseOn(const PlanSubject& subject, const Plan& plan,
                              const std::vector<Bottleneck>& bottlenecks);

/// Adds what is new in the advice on the same subject's plan for one host.
void addAdviceOn(const PlanSubject& subject, const Plan& alone, std::vector<Finding>& advice);

}  // namespace topo
