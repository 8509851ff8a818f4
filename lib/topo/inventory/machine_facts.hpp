#pragma once

// Adds to the inventory of a detected topology what no topology file holds.

#include "topo/inventory/inventory.hpp"
#include "topo/machine/pci_names.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// Each GPU's modes and render nodes, and each port's role. This reads little, so the views can afford it.
void addFactsForViews(Inventory& node, const Machine& machine);

/// Those, and drivers, firmware, current links, link layers, cores, ACS, the IOMMU, peer memory, counters and
/// what is hidden.
void addMachineFacts(Inventory& node, const Machine& machine);

/// The host's model and serial number, and each device's serial number and slot. It is slow for root, who can
/// read the NICs'.
void addNameplates(Inventory& node, const Machine& machine);

/// What a library may come upon when it merges a file: the other functions, and which NUMA nodes sysfs names.
void addRestOfBus(Inventory& node, const Machine& machine);
/// The facts of a machine, taken from the inventory out of which the topology was made.
void addFactsFrom(Inventory& node, const Inventory& source);

/// Names each device whose model has no name yet.
void addModelNames(Inventory& node, const PciNames& names);

}  // namespace topo
