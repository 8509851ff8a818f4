#pragma once

#include <vector>

#include "topo/findings/verdict.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// What an inventory shows to have gone unread on its node. Every command that judges a node starts from
/// these.
std::vector<Gap> gapsOf(const Inventory& node);

/// The same gaps, for a result that does not depend on them.
std::vector<Gap> harmless(std::vector<Gap> gaps);

}  // namespace topo
