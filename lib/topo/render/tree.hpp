#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// The node as an indented tree, a device a line.
std::string renderTree(const Inventory& node, const Style& style);

}  // namespace topo
