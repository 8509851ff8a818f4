#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// Rewrites two nodes, of which either may be a library's own dump, so that only their hardware differs.
///
/// A dump lists just the ports that its job could use. It puts all the ports of an adapter under the first
/// function, and some releases join two into one, `mlx5_0+mlx5_1`. In a guest it may give a port no device,
/// and a device no NUMA node.
void setAsideHabitsOfDumps(Inventory& one, Inventory& other);

}  // namespace topo
