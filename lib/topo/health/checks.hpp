#pragma once

#include "topo/health/health.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/machine/pci_bus.hpp"

namespace topo {

// From the inventory, as far as it knows.
void checkCurrentLinks(const Inventory& node, Findings& findings);
void checkLinksBelowPorts(const Inventory& node, Findings& findings);
void checkPeerLinkCounts(const Inventory& node, Findings& findings);
/// `expected` may be null.
void checkPorts(const Inventory& node, const Inventory* expected, Findings& findings);
void checkAcceleratorsFound(const Inventory& node, Findings& findings);
void checkDrivers(const Inventory& node, Findings& findings);
void checkAcs(const Inventory& node, Findings& findings);
void checkIommu(const Inventory& node, Findings& findings);

// From the machine.
void checkSourcesAgree(const Machine& machine, Findings& findings);
std::vector<FileReport> checkConfiguration(const Machine& machine, Release release,
                                           const std::set<Rule>& ignored, Findings& findings);

}  // namespace topo
