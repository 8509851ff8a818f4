#pragma once

#include "topo/base/diagnostic.hpp"

namespace topo {

/// Gives each finding of too many attributes the edits that free the slots which extra spaces take, if any
/// do.
void proposeTighterTags(const SourceText& source, Findings& findings);

}  // namespace topo
