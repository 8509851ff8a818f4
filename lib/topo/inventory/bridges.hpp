#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/machine/pci_bus.hpp"

namespace topo {

/// In bus order, each with the first pair of devices whose traffic crosses it.
std::vector<Bridge> readBridgesOnDirectPaths(const PciBus& bus);

}  // namespace topo
