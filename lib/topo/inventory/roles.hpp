// What each port is for.
#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A slower port is taken for one that manages the node.
inline constexpr std::int64_t kSlowestJobMegabits = 25000;

/// Gives each port its role: the one that the machine shows, or else the one that its name, adapter and speed
/// tell.
void deriveRoles(Inventory& node);

}  // namespace topo
