#include "topo/network/port_finder.hpp"

#include <algorithm>

#include "topo/network/lldp.hpp"

namespace topo {
namespace {

/// NCCL reverses the bytes of a card's GUID, and gives all its functions the same. On ConnectX-4 and later,
/// their ports' GUIDs count up from it.
std::uint64_t portGuidFromLibrarys(const std::vector<PortIdentity>& identities, const Port& port) {
  const auto guid = identities[port.index].libraryGuid;
  const auto before =
      std::count_if(identities.begin(), identities.begin() + static_cast<std::ptrdiff_t>(port.index),
                    [&](const PortIdentity& other) { return other.libraryGuid == guid; });
  return __builtin_bswap64(guid) +
         static_cast<std::uint64_t>(std::max<std::int64_t>(before, port.number.value_or(1) - 1));
}

}  // namespace

PortFinder::PortFinder(const Wiring& wiring, const std::vector<HostList::Host>& hosts)
    : wiring_(wiring), isTaken_(wiring.units.size()), isClaimedByGuid_(wiring.units.size()) {
  for (UnitId id = 0; id < wiring.units.size(); ++id) {
    if (!wiring.isAdapterOnSwitch(id)) continue;
    if (wiring.units[id].isOnEthernet()) {
      hasEthernet_ = true;
    } else {
      portWithGuid_.emplace(wiring.units[id].guid, id);
    }
  }
  for (const auto& host : hosts) {
    for (const auto& port : host.ports) {
      if (const auto found = portWithGuid_.find(port.portGuid); found != portWithGuid_.end())
        isClaimedByGuid_[found->second] = true;
    }
  }
  for (const auto& host : wiring.hosts) {
    hostNamed_.emplace(host.name, &host);
    const auto [entry, isNew] = hostWithShortName_.try_emplace(withoutDomain(host.name), &host);
    if (!isNew) entry->second = nullptr;
  }
}

std::optional<UnitId> PortFinder::take(const HostList::Host& host, const Port& port) {
  const auto identity = port.index < host.ports.size() ? host.ports[port.index] : PortIdentity();
  if (const auto found = takeWithGuid(identity.portGuid)) return found;
  if (const auto found = takeNamed(host.name, port.label)) return found;
  if (const auto found = takeNamed(host.name, port.interfaceName.value_or(""))) return found;
  if (identity.portGuid != 0 || identity.libraryGuid == 0 || !port.isRdma()) return std::nullopt;
  return takeWithGuid(portGuidFromLibrarys(host.ports, port));
}

std::optional<UnitId> PortFinder::takeNamed(std::string_view host, std::string_view device) {
  const NamedHost* named = nullptr;
  if (const auto exact = hostNamed_.find(host); exact != hostNamed_.end()) {
    named = exact->second;
  } else if (const auto found = hostWithShortName_.find(withoutDomain(host));
             found != hostWithShortName_.end()) {
    named = found->second;
  }
  if (named == nullptr) return std::nullopt;
  const auto port =
      std::ranges::find_if(named->ports, [&](UnitId id) { return wiring_.units[id].device == device; });
  return port != named->ports.end() && !isClaimedByGuid_[*port] ? takeIfFree(*port) : std::nullopt;
}

bool PortFinder::hasTakenFrom(const NamedHost& host) const {
  return std::ranges::any_of(host.ports, [&](UnitId port) { return isTaken_[port]; });
}

bool PortFinder::mayShow(const Port& port) const {
  if (port.linkLayer == "Ethernet" || !port.isRdma()) return hasEthernet_;
  return !port.linkLayer || !portWithGuid_.empty();
}

std::optional<UnitId> PortFinder::takeWithGuid(std::uint64_t guid) {
  const auto found = portWithGuid_.find(guid);
  return found != portWithGuid_.end() ? takeIfFree(found->second) : std::nullopt;
}

std::optional<UnitId> PortFinder::takeIfFree(UnitId port) {
  if (isTaken_[port]) return std::nullopt;
  isTaken_[port] = true;
  return port;
}

}  // namespace topo
