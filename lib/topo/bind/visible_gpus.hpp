#pragma once

#include <string>
#include <vector>
#include "topo/bind/launcher.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// The GPUs that the vendors' runtime offers under the user's variables, in its order.
struct VisibleGpus {
  std::vector<const Device*> gpus;
  std::string variable;  ///< the last that chose among them; empty if none is set
};

/// `gpus` are all that the driver offers, by their numbers.
VisibleGpus findVisibleGpus(std::vector<const Device*> gpus, const Environment& environment);

/// The same GPUs as the runtime numbers them when no variable is set.
std::vector<const Device*> inRuntimeOrder(std::vector<const Device*> gpus);

}  // namespace topo
