#include "topo/network/network.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/ballot.hpp"
#include "topo/network/disjoint_sets.hpp"
#include "topo/network/seats_by_inventory.hpp"
#include "topo/network/seats_by_name.hpp"

namespace topo {
namespace {

std::vector<NvlinkDomain> nvlinkDomainsOf(const Fleet& fleet) {
  std::vector<NvlinkDomain> domains(fleet.catalogue.domains().size());
  for (const auto& [name, number] : fleet.catalogue.domains()) domains[number - 1].name = name;
  for (const auto& host : fleet.hosts) {
    if (host.domain != 0) domains[host.domain - 1].hosts.push_back(host.name);
  }
  if (std::ranges::all_of(domains, [](const NvlinkDomain& domain) { return domain.hosts.size() < 2; }))
    return {};
  for (auto& domain : domains) std::ranges::sort(domain.hosts, naturalLess);
  std::ranges::sort(domains, naturalLess,
                    [](const NvlinkDomain& domain) -> const std::string& { return domain.hosts.front(); });
  return domains;
}

std::map<UnitId, UnitId> findFabrics(const Wiring& wiring, const Tiers& tiers, const Rails& rails) {
  std::map<UnitId, std::set<std::size_t>> railsIn;
  std::map<std::size_t, UnitId> subnetOfRail;
  for (UnitId id = 0; id < wiring.units.size(); ++id) {
    if (!wiring.units[id].isSwitch()) continue;
    auto& own = railsIn[tiers.subnetOf(id)];
    const auto rail = wiring.units[id].isOnEthernet() ? std::nullopt : rails.numberOn(id);
    if (rail) own.insert(*rail);
    if (rail && !tiers.linksOf(id).empty()) subnetOfRail.try_emplace(*rail, tiers.subnetOf(id));
  }
  DisjointSets fabrics(wiring.units.size());
  std::vector<UnitId> ofOneRail;
  for (const auto& [subnet, own] : railsIn) {
    if (own.size() != 1) continue;
    const auto withRail = subnetOfRail.find(*own.begin());
    if (withRail != subnetOfRail.end() && tiers.linksOf(subnet).empty()) {
      fabrics.join(subnet, withRail->second);
    } else {
      ofOneRail.push_back(subnet);
    }
  }
  for (const auto subnet : ofOneRail) {
    if (ofOneRail.size() >= kQuorum) fabrics.join(subnet, ofOneRail.front());
  }
  std::map<UnitId, UnitId> fabricOf;
  for (const auto& [subnet, own] : railsIn) fabricOf.emplace(subnet, fabrics.rootOf(subnet));
  return fabricOf;
}

}  // namespace

Network::Network(Wiring cabling, const Fleet& fleet)
    : wiring(std::move(cabling)),
      seating(fleet.hosts.empty() ? seatByName(wiring) : seatByInventory(wiring, fleet)),
      rails(seating),
      tiers(wiring),
      domains(nvlinkDomainsOf(fleet)),
      hasInventories(!fleet.hosts.empty()) {
  if (reseatRenumberedHosts(seating, rails, wiring)) rails = Rails(seating);
  groups = findGroups(seating);
  fabricOfSubnet_ = findFabrics(wiring, tiers, rails);
  for (const auto& host : fleet.hosts) {
    if (host.domain == 0) hostsOutsideDomains.push_back(host.name);
  }
}

std::string Network::portNameOf(PlugId id) const {
  const auto& gpus = seating.seatOf(id).gpus;
  return gpus.empty() ? seating[id].name : fmt::format("{} ({})", seating[id].name, gpus);
}

std::string Network::nameOf(PlugId id) const {
  return seating.hosts[id.host].name + ' ' + portNameOf(id);
}

std::string Network::nameOfRail(std::size_t rail) const {
  for (std::size_t design = 0; design < seating.designs.size(); ++design) {
    const auto& seats = seating.designs[design].seats;
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
      if (rails.numberOf(design, seat) == rail) return seats[seat].name;
    }
  }
  return "";
}

std::string Network::placeOf(PlugId id) const {
  return wiring.nameOf(wiring.farEndOf(seating[id].adapter));
}

std::string Network::nameOf(const Cable::End& end) const {
  const auto& plug = seating.plugOf[end.unit];
  return plug ? nameOf(*plug) : wiring.nameOf(end);
}

}  // namespace topo
