#pragma once

#include "topo/base/error.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// The node that `lstopo` has described, in versions 1 to 3 of its XML. Anything else is an Error.
Inventory inventoryFromHwloc(const Document& file, Remarks& remarks);

}  // namespace topo
