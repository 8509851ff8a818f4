#pragma once

#include "topo/base/error.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// Adds the GPU links that hwloc's bandwidth matrices state. Those of the other GPUs are marked as unknown.
void addHwlocLinks(const Document& file, Inventory& node, Remarks& remarks);

}  // namespace topo
