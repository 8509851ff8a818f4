#pragma once

#include "topo/fleet/fleet.hpp"
#include "topo/network/seating.hpp"

namespace topo {

/// Seats the ports that are nearest to some GPU, and on a host without GPUs all that have RDMA. A host that
/// has no inventory takes the design of those whose ports are named like its own.
Seating seatByInventory(const Wiring& wiring, const Fleet& fleet);

}  // namespace topo
