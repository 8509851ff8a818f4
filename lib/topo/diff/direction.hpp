#pragma once

#include <vector>

#include "topo/diff/ledger.hpp"

namespace topo {

/// Says of each difference that does not know yet whether the host is the worse or the better for it, and of
/// all whether they are minor.
void weighDifferences(Ledger& ledger);

/// The devices whose link, ports or GPU links are slow or down beside the node's own others.
std::vector<std::optional<BusId>> findEvidentFaults(const Inventory& node);

}  // namespace topo
