#pragma once

#include "topo/plan/subject.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// Removes the GPUs and nets that are not selected.
void keepOnly(PlanSubject& subject, const Selection& selection);
/// Throws an Error if the selection asks for something that the subject lacks.
void requireSelected(const PlanSubject& subject, const Selection& selection);

}  // namespace topo
