#pragma once

#include "topo/plan/subject.hpp"

namespace topo {

/// The fabric of so many hosts of a subject as NVLink joins. Node `id` of the subject's fabric is there again
/// at each `id` plus a multiple of that fabric's size. All share one GPU switch.
Fabric fabricOfDomain(const PlanSubject& subject, int hosts);

}  // namespace topo
