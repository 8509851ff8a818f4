#pragma once

#include "topo/findings/finding.hpp"

namespace topo {

/// Leaves each fault said once: drops the findings that follow from another by the table of causes, and folds
/// those that say the same into the first. The order in which they were added makes no difference to what is
/// dropped.
void sayEachFaultOnce(Findings& findings);

}  // namespace topo
