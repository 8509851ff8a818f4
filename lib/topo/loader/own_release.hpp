#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// The newest release of the library in whose terms a node is described.
const Release& releaseOf(const Inventory& node);
const Release& releaseOf(const Document& topology);

/// The node with its devices that have no NUMA node where its library puts them, as in a file from `detect`.
Inventory withUnplacedAsInFile(Inventory node);

}  // namespace topo
