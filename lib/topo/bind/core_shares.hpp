#pragma once

#include <optional>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// The CPUs of one rank.
struct CoreShare {
  CpuSet cpus{};
  std::optional<std::int64_t> numaNode{};  ///< that of those CPUs
  bool isLocal = false;                    ///< they are on its GPU's NUMA node
  bool isShared = false;                   ///< with another rank, for want of cores
};

struct CpuLimits {
  std::optional<CpuSet> allowed{};
  CpuSet reserved{};  ///< a core with any of these is kept back whole
};

/// Shares the cores out among ranks, each given by its GPU. The node must have sockets, and it is an Error if
/// the limits leave no core.
std::vector<CoreShare> shareCores(const Inventory& node, const std::vector<const Device*>& gpus,
                                  const CpuLimits& limits);

}  // namespace topo
