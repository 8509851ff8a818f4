#pragma once

// A reference that does not know a value would hide two other hosts' disagreement over it.

#include "topo/inventory/inventory.hpp"

namespace topo {

/// How many of the values that are compared an inventory knows.
std::size_t countKnownValues(const Inventory& node);

/// Gives a reference the values that it lacks and a host equal to it has. Returns whether there were any.
bool learnUnknownValues(Inventory& reference, const Inventory& host);

}  // namespace topo
