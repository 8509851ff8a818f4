#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// How the kernel shows that RDMA adapters can reach a vendor's GPU memory. DMA-BUF is a route that leaves no
/// trace here, so `None` proves nothing.
enum class PeerMemory : std::uint8_t {
  None,
  AsModule,  ///< only by the module's own entry, where older releases do not look
  AsClient,
};

PeerMemory readPeerMemory(const Machine& machine, std::uint32_t gpuVendor);

}  // namespace topo
