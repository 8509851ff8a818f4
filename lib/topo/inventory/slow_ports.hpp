#pragma once

#include <vector>
#include "topo/inventory/inventory.hpp"

namespace topo {

/// A port for jobs that is slower than its peers of the same link layer, or than any adapter for jobs is made
/// for.
struct SlowPort {
  const Port* port;
  std::int64_t peersMegabits;
};

std::vector<SlowPort> findSlowPorts(const Inventory& node);
std::string describe(const Inventory& node, const SlowPort& slow);

}  // namespace topo
