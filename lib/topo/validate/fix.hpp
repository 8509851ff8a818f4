#pragma once

#include "topo/base/error.hpp"
#include "topo/validate/validate.hpp"

namespace topo {

struct Repair {
  Input result;
  Remarks changes;  ///< a line for each; none if there was nothing to repair
};

/// Applies the edits of the findings that have one right answer, until none is left.
Repair repairInput(Input input, const ValidationOptions& options);

}  // namespace topo
