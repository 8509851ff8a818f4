#include "topo/machine/sysfs/gids.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"

namespace topo {
namespace {

std::string pathOfGid(const std::string& rdmaName, std::int64_t port, std::string_view folder, int index) {
  return fmt::format("/sys/class/infiniband/{}/ports/{}/{}/{}", rdmaName, port, folder, index);
}

/// A table has hundreds of entries, and nearly all are empty. One that is being changed has holes.
std::vector<Gid> readGidTable(const Machine& machine, const NetworkPort& port) {
  constexpr int kLongestHole = 4;
  const auto size = std::ssize(machine.list(
      fmt::format("/sys/class/infiniband/{}/ports/{}/gids", port.name, *port.number), Need::Detail));
  std::vector<Gid> gids;
  for (int index = 0; index < size; ++index) {
    if (const auto gid = readGid(machine, port.name, *port.number, index)) gids.push_back(*gid);
    if (bestRoutableGid(gids) != nullptr && index - gids.back().index >= kLongestHole) break;
  }
  return gids;
}

}  // namespace

const Gid* bestRoutableGid(const std::vector<Gid>& gids) {
  const auto best = std::ranges::max_element(gids, {}, [](const Gid& gid) {
    return std::tuple(gid.isRoutable(), gid.version != 1, gid.address.isIpv4());
  });
  return best != gids.end() && best->isRoutable() ? &*best : nullptr;
}

std::optional<Gid> readGid(const Machine& machine, const std::string& rdmaName, std::int64_t port,
                           int index) {
  const auto address =
      IpAddress::parse(machine.value(pathOfGid(rdmaName, port, "gids", index), Need::Detail).value_or(""));
  // Some drivers fill an empty entry with the link-local prefix alone.
  if (!address || address->isZero() || (address->isLinkLocal() && address->lowerHalf() == 0))
    return std::nullopt;
  const auto type =
      machine.value(pathOfGid(rdmaName, port, "gid_attrs/types", index), Need::Detail).value_or("");
  return Gid{index, *address, parseInteger(valueAfter(type, "RoCE v"))};
}

PortAddresses readPortAddresses(const Machine& machine, const NetworkPort& port) {
  PortAddresses addresses;
  if (port.kind != PortKind::Rdma || !port.number || port.isSilent) return addresses;
  if (port.linkLayer == "InfiniBand") {
    if (const auto first = readGid(machine, port.name, *port.number, 0)) {
      addresses = {.guid = first->address.lowerHalf(),
                   .subnet = Subnet::around(first->address, IpAddress::kBits / 2)};
    }
  } else if (port.linkLayer == "Ethernet" && !port.isDown) {
    addresses.gids = readGidTable(machine, port);
    const auto* best = bestRoutableGid(addresses.gids);
    if (best == nullptr) return addresses;
    const auto path = pathOfGid(port.name, *port.number, "gids", best->index);
    if (const auto length = parseInteger(machine.ask(Topic::PrefixLength, path, Need::None).value_or("")))
      addresses.subnet = Subnet::around(best->address, *length);
  }
  return addresses;
}

}  // namespace topo
