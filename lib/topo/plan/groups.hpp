#pragma once

#include <vector>

#include "topo/fabric/policy.hpp"

namespace topo {

/// The parts of a host that search on their own: NCCL parts GPUs between which the network is faster.
/// The group of the lowest rank comes first.
std::vector<std::vector<NodeId>> groupsOf(const Policy& whole);

/// Whether exactly two sets of several GPUs are each joined by GPU links.
bool hasTwoIslands(const Policy& group);

}  // namespace topo
