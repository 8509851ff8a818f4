#pragma once

#include <string>
#include <vector>

#include "topo/plan/plan_report.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// The figures of a plan, whose they are, and how far they can be trusted.
std::string renderPlanHeadline(const PlanReport& report, const Style& style);

/// In the columns of nccl-tests.
std::string renderSizes(const std::vector<AllReduceTiming>& timings);

/// `-25%`.
std::string percentChange(double before, double after);

}  // namespace topo
