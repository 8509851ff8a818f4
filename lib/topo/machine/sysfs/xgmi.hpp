#pragma once

#include "topo/machine/accelerator.hpp"

namespace topo {

/// The XGMI links that RCCL counts for a connection with these figures; nothing if it is not direct.
std::optional<ProbedLink> directXgmiLink(BusId peer, std::uint64_t weight, std::uint64_t leastBandwidth,
                                         std::uint64_t mostBandwidth);

}  // namespace topo
