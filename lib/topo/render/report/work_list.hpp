#pragma once

#include <vector>

#include "topo/base/json.hpp"
#include "topo/render/report/costs.hpp"

namespace topo {

/// For the page: an item for each range of hosts, or other place, with its faults. The gravest is first, and
/// of equals the one that costs most. Hosts that were not read are items too.
Json workListOf(const FleetHealth& health, const std::vector<CostLine>& costs);

/// Items of the same form, for the notes.
Json noteListOf(const FleetHealth& health);

}  // namespace topo
