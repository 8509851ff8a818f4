#pragma once

#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// What a command that is not a check must say of the node that it works on, so that it agrees with `check`.
struct Caveats {
  /// The errors of `check`, and the ports that cannot be opened. Here they are warnings, since the result
  /// holds for the node as it is.
  std::vector<Finding> faults{};
  std::vector<Gap> gaps{};  ///< none matters
};

Caveats findCaveats(const Inventory& node, const Selection& selection = {});

/// Takes out the devices that no longer answer, and the ports that cannot be opened. Returns their names.
std::vector<std::string> leaveOutUnusable(Inventory& node);

}  // namespace topo
