#include "topo/fleet/port_identities.hpp"

#include <algorithm>

namespace topo {

std::vector<PortIdentity> portIdentitiesOf(const Inventory& node) {
  const auto isKnown = [](const Port& port) {
    return port.guid || port.addresses.guid || port.isRoutable == true;
  };
  std::vector<PortIdentity> identities;
  if (std::ranges::none_of(node.ports, isKnown)) return identities;
  identities.reserve(node.ports.size());
  for (const auto& port : node.ports) {
    const auto* gid = port.servesJobs() ? bestRoutableGid(port.addresses.gids) : nullptr;
    identities.push_back({.portGuid = port.addresses.guid.value_or(0),
                          .libraryGuid = port.guid.value_or(0),
                          .address = gid != nullptr ? gid->address : IpAddress()});
  }
  return identities;
}

}  // namespace topo
