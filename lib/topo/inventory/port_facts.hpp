#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/machine/machine.hpp"
#include "topo/machine/sysfs/network.hpp"

namespace topo {

/// Adds the ports' link layers, roles and bonds, and the ports that no library is offered.
void addPortRoles(Inventory& node, const std::vector<NetworkPort>& ports, const Machine& machine);

/// Adds their adapters' firmware, their addresses and their counters, which take longer to read.
void addPortDetails(Inventory& node, const std::vector<NetworkPort>& ports, const Machine& machine);

}  // namespace topo
