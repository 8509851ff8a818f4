#pragma once

#include "topo/base/error.hpp"
#include "topo/machine/machine.hpp"
#include "topo/machine/source/snapshot.hpp"

namespace topo {

/// Records what `detect` and `check` read of a machine, by running them in each way that reads something
/// else.
Snapshot captureMachine(const Machine& machine, Remarks& remarks);

}  // namespace topo
