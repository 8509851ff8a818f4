#pragma once

#include <set>
#include <string>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// What a node shows at this moment that a later job should not be told, since it may have passed by then.
struct PassingFaults {
  std::set<const Device*> devices{};  ///< the GPUs and NICs that the library should describe afresh
  /// A sentence for each fault. A device may also be left to the library for what is no fault, such as a slow
  /// management port, or peers that this process cannot see.
  std::vector<std::string> faults{};
};

PassingFaults findPassingFaults(const Inventory& node);

}  // namespace topo
