#pragma once

#include <cstdint>
#include <vector>
#include "topo/base/ip_address.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// What other hosts and the network know a port by. What is not known is zero.
struct PortIdentity {
  std::uint64_t portGuid = 0;
  std::uint64_t libraryGuid = 0;  ///< as NCCL spells its adapter's
  IpAddress address{};            ///< the one that RoCE would use
};

/// One for each port, in their order; none if nothing is known of any.
std::vector<PortIdentity> portIdentitiesOf(const Inventory& node);

}  // namespace topo
