#pragma once

#include "topo/detect/pci_tree.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// Writes a `net` for each port. Software interfaces, and virtual functions beside their parent, are written
/// only if `selection` asks for them. The ports that are up and selected are numbered, as a plugin would.
void addNics(PciTree& tree, const std::optional<NicSelection>& selection, bool everything, Remarks& remarks);

}  // namespace topo
