#include "topo/network/seating.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

void Plug::cable(UnitId port, const Wiring& wiring) {
  state = State::Cabled;
  adapter = port;
  leaf = wiring.farEndOf(port).unit;
}

SeatSet SeatedHost::cabledSeats() const {
  SeatSet seats;
  for (std::size_t seat = 0; seat < plugs.size(); ++seat) seats[seat] = plugs[seat].isCabled();
  return seats;
}

std::vector<UnitId> SeatedHost::leaves() const {
  std::vector<UnitId> all;
  all.reserve(plugs.size());
  for (const auto& plug : plugs) {
    if (plug.isCabled()) all.push_back(plug.leaf);
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

void Seating::derive(const Wiring& wiring) {
  std::ranges::sort(hosts, naturalLess, &SeatedHost::name);
  for (auto& design : designs) design.hosts.clear();
  hostsOn.assign(wiring.units.size(), {});
  plugOf.assign(wiring.units.size(), std::nullopt);
  for (HostId id = 0; id < hosts.size(); ++id) {
    const auto& host = hosts[id];
    designs[host.design].hosts.push_back(id);
    for (const auto leaf : host.leaves()) hostsOn[leaf].push_back(id);
    for (std::size_t seat = 0; seat < host.plugs.size(); ++seat) {
      if (host.plugs[seat].isCabled()) plugOf[host.plugs[seat].adapter] = {id, seat};
    }
  }
}

std::vector<std::string> Seating::namesOf(const std::vector<HostId>& ids) const {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const auto id : ids) names.push_back(hosts[id].name);
  return names;
}

}  // namespace topo
