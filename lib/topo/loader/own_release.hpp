#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/machine/installed_library.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// The release that is installed, if it is of the same library as `newest`.
const Release& installedOr(const Release& newest, const InstalledLibrary& installed);
const Release& installedOr(const Release& newest, const Inventory& node);

/// Of the library in whose terms a node is described: the release that is installed there, or else the
/// newest.
const Release& releaseOf(const Inventory& node);
const Release& releaseOf(const Document& topology);

/// The node with its devices that have no NUMA node where its library puts them, as in a file from `detect`.
Inventory withUnplacedAsInFile(Inventory node);

}  // namespace topo
