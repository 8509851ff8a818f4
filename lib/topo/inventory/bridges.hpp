#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// The PCIe ports that traffic crosses between accelerators and their NICs or peers, each with its ACS
/// setting. Root ports are among them only where nothing nearer carries that traffic.
std::vector<Bridge> readBridgesOnDirectPaths(const Inventory& node, const PciBus& bus);

}  // namespace topo
