#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

// What a launcher and the user have told a process through its environment.

using Environment = std::function<std::optional<std::string>(const std::string& variable)>;

struct LocalRank {
  std::size_t number = 0;
  std::optional<std::size_t> count{};  ///< of the ranks on this host
  bool isBoundAlready = false;         ///< the launcher has given it CPUs of its own
};

/// It is an Error if no launcher has set one.
LocalRank findLocalRank(const Environment& environment);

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
