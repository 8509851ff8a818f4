#pragma once

#include <vector>

#include "topo/base/error.hpp"
#include "topo/guest/passthrough.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/settings.hpp"

namespace topo {

/// The host's switches and links with the guest's devices and NUMA nodes. It lists no accelerator's facts and
/// names only the ports that a library would not find otherwise, so that guests of one type can share it.
Inventory layOutGuest(const Inventory& host, const Inventory& guest, const std::vector<Passthrough>& pairs,
                      const Settings& settings, Remarks& remarks);

}  // namespace topo
