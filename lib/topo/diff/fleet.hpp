#pragma once

#include "topo/fleet/catalogue.hpp"
#include "topo/fleet/hosts.hpp"

namespace topo {

/// The hosts that were read, and one inventory for each variant among them. A host's ticket is its variant.
struct Fleet : HostList {
  Catalogue catalogue;
  /// Two hosts that the user has put in an order, as a directory or a stream does not.
  bool isOrderedPair = false;
};

inline void readFleet(Fleet& fleet, const std::vector<std::string>& operands, const Progression& progress) {
  readHosts(fleet, operands, fleet.catalogue, progress);
  fleet.isOrderedPair = operands.size() == 2 && fleet.hosts.size() <= 2;
}

}  // namespace topo
