#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// Replaces the host's name and every id. Of the words that a person may have put in a topology file, only
/// known ones stay.
void anonymize(Inventory& node);

}  // namespace topo
