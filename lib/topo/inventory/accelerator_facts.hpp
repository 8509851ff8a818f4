#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// Adds the GPUs' modes and their partitions' render nodes.
void addPartitionFacts(Inventory& node, const Machine& machine);

/// Adds what the probes that detection has asked say of the moment. It reads nothing.
void addProbedStates(Inventory& node, const Machine& machine);

/// Adds what the accelerators' drivers say of the moment: links, fabric, load and errors. It asks no library
/// that detection has not.
void addAcceleratorStates(Inventory& node, const PciBus& bus, const Machine& machine);

}  // namespace topo
