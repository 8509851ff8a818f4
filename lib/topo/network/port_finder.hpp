#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "topo/fleet/hosts.hpp"
#include "topo/network/wiring.hpp"

namespace topo {

/// Finds the ports of inventories in a wiring. It gives each out once.
class PortFinder {
 public:
  PortFinder(const Wiring& wiring, const std::vector<HostList::Host>& hosts);

  /// By the port's GUID, then by the names of its host and of itself or its interface, and last by the GUID
  /// that NCCL has for its adapter.
  std::optional<UnitId> take(const HostList::Host& host, const Port& port);
  std::optional<UnitId> takeNamed(std::string_view host, std::string_view device);

  bool hasTakenFrom(const NamedHost& host) const;
  /// Whether the wiring has any adapter of this port's link layer, or that is unknown.
  bool mayShow(const Port& port) const;

 private:
  std::optional<UnitId> takeWithGuid(std::uint64_t guid);
  std::optional<UnitId> takeIfFree(UnitId port);

  const Wiring& wiring_;
  std::unordered_map<std::uint64_t, UnitId> portWithGuid_;
  std::unordered_map<std::string_view, const NamedHost*> hostNamed_;
  std::unordered_map<std::string_view, const NamedHost*> hostWithShortName_;  ///< null where several have it
  std::vector<bool> isTaken_;
  std::vector<bool> isClaimedByGuid_;  ///< a name, which may have shifted, does not get those
  bool hasEthernet_ = false;
};

}  // namespace topo
