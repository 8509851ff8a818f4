#pragma once

#include "topo/detect/pci_tree.hpp"
#include "topo/detect/survey.hpp"

namespace topo {

/// Writes an `npu`, with its links, for each Ascend device on the bus. With `simulatedSoc`, the two core
/// counts come from CANN's platform file for that SoC or from the table; all else is still the machine's.
void addNpus(PciTree& tree, const ProbeChoice& probes, const std::optional<std::string>& simulatedSoc,
             Remarks& remarks);

}  // namespace topo
