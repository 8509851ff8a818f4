#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/base/ip_address.hpp"
#include "topo/machine/sysfs/network.hpp"

namespace topo {

/// An entry in a RoCE port's table of addresses.
struct Gid {
  int index = 0;
  IpAddress address{};
  std::optional<int> version{};  ///< of RoCE, of which only the second crosses routers

  bool isRoutable() const { return !address.isLinkLocal(); }
  friend auto operator<=>(const Gid&, const Gid&) = default;
};

/// The routable one that a library takes if no setting names one: of RoCE v2, and of IPv4, where there is a
/// choice. Null if there is none.
const Gid* bestRoutableGid(const std::vector<Gid>& gids);

/// How an RDMA port is known on its network.
struct PortAddresses {
  std::optional<std::uint64_t> guid{};  ///< on InfiniBand, as the fabric's tools print it
  std::vector<Gid> gids{};              ///< on RoCE; none if they belong to another network namespace
  std::optional<Subnet> subnet{};

  friend auto operator<=>(const PortAddresses&, const PortAddresses&) = default;
};
PortAddresses readPortAddresses(const Machine& machine, const NetworkPort& port);

/// One entry, which may lie past those that `readPortAddresses` has looked at; nothing if it is empty.
std::optional<Gid> readGid(const Machine& machine, const std::string& rdmaName, std::int64_t port, int index);

}  // namespace topo
