#pragma once

#include "topo/plan/plan.hpp"

namespace topo {

/// What ends the start of a job whose GPUs of one search have these graphs.
std::optional<Plan::Stop> findStop(const PlanSubject& subject, const SearchSpace& space, const ModelFit& fit,
                                   const std::vector<PlannedGraph>& graphs);

}  // namespace topo
