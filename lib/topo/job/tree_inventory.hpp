#pragma once

#include <map>
#include "topo/inventory/inventory.hpp"
#include "topo/job/log_tree.hpp"

namespace topo {

/// The hardware that a tree shows. `netNames` are by the library's number.
Inventory inventoryOf(const LogTree& tree, const std::map<int, std::string>& netNames,
                      Inventory::Dialect dialect);

}  // namespace topo
