#pragma once

#include <vector>

#include "topo/base/error.hpp"
#include "topo/guest/passthrough.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// The host's switches and links with the guest's devices and NUMA nodes. It lists no accelerator's facts and
/// no port, so that guests of one type can share it.
Inventory layOutGuest(const Inventory& host, const Inventory& guest, const std::vector<Passthrough>& pairs,
                      Remarks& remarks);

}  // namespace topo
