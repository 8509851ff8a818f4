#pragma once

// The words that the views put beside a device.

#include "topo/inventory/inventory.hpp"

namespace topo {

/// `8 partitions (CPX, NPS1)`, the modes alone for a GPU that is whole, or nothing.
std::string partitionText(const Device& device);
/// `gfx942`, `sm_90`, `Ascend910B3, 20 AI cores, 40 vector cores`, or nothing.
std::string acceleratorText(const Device& device);
/// `5 C2C links to CPU`, or nothing.
std::string cpuLinkText(const Inventory& node, const Device& device);
/// `renderD128`, or nothing.
std::string renderNodeText(const Device& device);
/// `2 NUMA nodes, 8 GPUs in 63 partitions, 8 NICs`.
std::string summaryOf(const Inventory& node);

}  // namespace topo
