#pragma once

#include "topo/findings/finding.hpp"

namespace topo {

/// Leaves each fault said once: drops the findings that follow from another by the table of causes, and folds
/// those that say the same into the first. The order in which they were added makes no difference to what is
/// dropped.
void sayEachFaultOnce(Findings& findings);

/// The same for the findings about one host, which have no place in a file. None is hidden by a lesser one,
/// unless that takes over its severity.
void sayEachFaultOfHostOnce(Findings& findings);

/// Whether, by that table, one finding about a host makes another needless.
bool hides(const Finding& cause, const Finding& other);

}  // namespace topo
