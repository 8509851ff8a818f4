#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

/// Adds what the host's firmware, kernel and /dev say. The devices have their drivers and states by then.
void addHostFacts(Inventory& node, const Machine& machine);

}  // namespace topo
