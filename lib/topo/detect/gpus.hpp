#pragma once

#include "topo/detect/pci_tree.hpp"
#include "topo/detect/survey.hpp"

namespace topo {

/// Writes `gpu` elements, with their links, for the GPUs that the tree's library drives. Only `probes` are
/// asked, or all if there are none; and no library is asked unless the bus or the kernel shows a GPU of its
/// vendor.
void addGpus(PciTree& tree, const ProbeChoice& probes, Remarks& remarks);

}  // namespace topo
