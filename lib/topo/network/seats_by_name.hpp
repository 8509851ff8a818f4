#pragma once

#include "topo/network/seating.hpp"

namespace topo {

/// Seats ports by their names alone. Hosts that have the same names, or all but a few, are of one design.
Seating seatByName(const Wiring& wiring);

}  // namespace topo
