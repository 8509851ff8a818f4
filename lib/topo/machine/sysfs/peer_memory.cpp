#include "topo/machine/sysfs/peer_memory.hpp"

#include "topo/base/vendor.hpp"

namespace topo {

PeerMemory readPeerMemory(const Machine& machine, std::uint32_t gpuVendor) {
  const auto& vendor = vendorWithId(gpuVendor);
  for (const auto path : split(vendor.peerMemoryFiles, " ")) {
    if (machine.exists(std::string(path))) return PeerMemory::AsClient;
  }
  if (!vendor.peerMemorySymbol.empty() &&
      machine.ask(Topic::Symbol, std::string(vendor.peerMemorySymbol), Need::Detail))
    return PeerMemory::AsClient;
  return !vendor.peerMemoryModule.empty() && machine.exists(std::string(vendor.peerMemoryModule))
             ? PeerMemory::AsModule
             : PeerMemory::None;
}

}  // namespace topo
