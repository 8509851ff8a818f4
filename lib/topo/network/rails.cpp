#include "topo/network/rails.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/ballot.hpp"
#include "topo/network/disjoint_sets.hpp"

namespace topo {
namespace {

/// What a host has on one leaf, and on any.
struct Brought {
  SeatSet here;
  SeatSet anywhere;
};

Brought broughtBy(const SeatedHost& host, UnitId leaf) {
  Brought brought{{}, host.cabledSeats()};
  for (std::size_t seat = 0; seat < host.plugs.size(); ++seat)
    brought.here[seat] = host.plugs[seat].isCabled() && host.plugs[seat].leaf == leaf;
  return brought;
}

/// The seats that two thirds of a leaf's hosts bring to it. One that lacks a link altogether agrees if the
/// rest match.
std::optional<SeatSet> habitOf(const std::vector<Brought>& hosts) {
  constexpr std::size_t kMostTried = 32;
  std::vector<SeatSet> tried;
  std::optional<SeatSet> habit;
  std::size_t most = 0;
  for (const auto& [candidate, ignored] : hosts) {
    if (tried.size() == kMostTried || std::ranges::count(tried, candidate) > 0) continue;
    tried.push_back(candidate);
    const auto agreeing = static_cast<std::size_t>(std::ranges::count_if(
        hosts, [&](const Brought& host) { return host.here == (tried.back() & host.anywhere); }));
    if (agreeing <= most) continue;
    most = agreeing;
    habit = candidate;
  }
  return most >= kQuorum && 3 * most >= 2 * hosts.size() ? habit : std::nullopt;
}

std::size_t portsOnRail(const std::vector<Plug>& plugs, std::size_t design, const Rails& rails) {
  std::size_t count = 0;
  for (std::size_t seat = 0; seat < plugs.size(); ++seat)
    count += plugs[seat].isCabled() && rails.belongsOn(plugs[seat].leaf, design, seat) ? 1 : 0;
  return count;
}

/// Gives the host's ports to the seats in their order, if that puts each on its rail.
bool reseatInOrder(SeatedHost& host, const HostDesign& design, const Rails& rails, const Wiring& wiring) {
  auto ports = host.spares;
  for (const auto& plug : host.plugs) {
    if (plug.isCabled()) ports.push_back(plug.adapter);
  }
  std::ranges::sort(ports, naturalLess,
                    [&](UnitId id) -> const std::string& { return wiring.units[id].device; });
  std::vector<Plug> plugs;
  plugs.reserve(design.seats.size());
  for (const auto& seat : design.seats) plugs.push_back({.name = seat.name});
  std::size_t fitted = 0;
  for (std::size_t port = 0, seat = 0; port < ports.size() && seat < plugs.size();) {
    if (rails.belongsOn(wiring.farEndOf(ports[port]).unit, host.design, seat)) {
      plugs[seat].name = wiring.units[ports[port]].device;
      plugs[seat++].cable(ports[port++], wiring);
      ++fitted;
    } else {
      ++(ports.size() > plugs.size() ? port : seat);
    }
  }
  if (fitted < std::min(ports.size(), plugs.size())) {
    // A host that has all its ports may be renumbered and have a fault as well.
    if (ports.size() != plugs.size()) return false;
    for (std::size_t seat = 0; seat < plugs.size(); ++seat) {
      plugs[seat].name = wiring.units[ports[seat]].device;
      plugs[seat].cable(ports[seat], wiring);
    }
    if (portsOnRail(plugs, host.design, rails) <= portsOnRail(host.plugs, host.design, rails)) return false;
  }
  host.plugs = std::move(plugs);
  host.spares.clear();
  return true;
}

}  // namespace

Rails::Rails(const Seating& seating) : distinct_(seating.designs.size()), counts_(seating.designs.size()) {
  std::vector<std::map<UnitId, SeatSet>> railOn(seating.designs.size());
  for (UnitId leaf = 0; leaf < seating.hostsOn.size(); ++leaf) {
    std::map<std::size_t, std::vector<Brought>> byDesign;
    for (const auto id : seating.hostsOn[leaf])
      byDesign[seating.hosts[id].design].push_back(broughtBy(seating.hosts[id], leaf));
    for (const auto& [design, hosts] : byDesign) {
      const auto habit = habitOf(hosts);
      if (habit && habit->count() < seating.designs[design].seats.size())
        railOn[design].emplace(leaf, *habit);
    }
  }
  for (std::size_t design = 0; design < railOn.size(); ++design)
    keepIfFollowed(seating, design, railOn[design]);
  number(seating);
}

void Rails::keepIfFollowed(const Seating& seating, std::size_t design,
                           const std::map<UnitId, SeatSet>& railOn) {
  std::size_t ports = 0;
  for (const auto id : seating.designs[design].hosts) ports += seating.hosts[id].cabledSeats().count();
  std::size_t following = 0;
  for (const auto& [leaf, rail] : railOn) {
    for (const auto id : seating.hostsOn[leaf]) {
      if (seating.hosts[id].design == design)
        following += (broughtBy(seating.hosts[id], leaf).here & rail).count();
    }
  }
  if (5 * following < 4 * ports) {
    if (2 * following > ports) partlyFollowed_.insert(design);
    return;
  }
  for (const auto& [leaf, rail] : railOn) {
    seatsOn_.emplace(std::pair(leaf, design), rail);
    if (std::ranges::count(distinct_[design], rail) == 0) distinct_[design].push_back(rail);
  }
}

void Rails::number(const Seating& seating) {
  std::vector<std::uint32_t> firstOf{0};
  for (const auto& design : seating.designs)
    firstOf.push_back(firstOf.back() + static_cast<std::uint32_t>(design.seats.size()));
  DisjointSets rails(firstOf.back());
  std::vector<bool> isOnRail(firstOf.back());
  std::map<UnitId, std::uint32_t> firstOn;
  for (const auto& [place, seats] : seatsOn_) {
    const auto [leaf, design] = place;
    for (auto seat = firstOf[design]; seat < firstOf[design + 1]; ++seat) {
      if (!seats[seat - firstOf[design]]) continue;
      isOnRail[seat] = true;
      rails.join(seat, firstOn.try_emplace(leaf, seat).first->second);
    }
  }
  std::map<std::uint32_t, std::size_t> numberOfRoot;
  for (std::size_t design = 0; design < seating.designs.size(); ++design) {
    auto& numbers = numbers_.emplace_back();
    std::set<std::size_t> own;
    for (auto seat = firstOf[design]; seat < firstOf[design + 1]; ++seat) {
      auto& number = numbers.emplace_back();
      if (isOnRail[seat])
        own.insert(
            number.emplace(numberOfRoot.try_emplace(rails.rootOf(seat), numberOfRoot.size()).first->second));
    }
    counts_[design] = own.size();
  }
}

const SeatSet* Rails::seatsOn(UnitId leaf, std::size_t design) const {
  const auto found = seatsOn_.find({leaf, design});
  return found != seatsOn_.end() ? &found->second : nullptr;
}

std::optional<std::size_t> Rails::numberOn(UnitId leaf) const {
  const auto found = seatsOn_.lower_bound({leaf, 0});
  if (found == seatsOn_.end() || found->first.first != leaf) return std::nullopt;
  std::size_t seat = 0;
  while (!found->second[seat]) ++seat;
  return numberOf(found->first.second, seat);
}

bool Rails::belongsOn(UnitId leaf, std::size_t design, std::size_t seat) const {
  const auto* rail = seatsOn(leaf, design);
  return rail != nullptr && (*rail)[seat];
}

bool Rails::isOffRail(UnitId leaf, std::size_t design, std::size_t seat) const {
  const auto* rail = seatsOn(leaf, design);
  if (rail == nullptr || (*rail)[seat]) return false;
  return std::ranges::any_of(distinct_[design],
                             [&](const SeatSet& other) { return other[seat] && (other & *rail).none(); });
}

bool reseatRenumberedHosts(Seating& seating, const Rails& rails, const Wiring& wiring) {
  bool hasChanged = false;
  Gap unknown{Gap::Kind::Unplaced, "some ports",
              "they are named unlike those of the other hosts; inventories would place them"};
  for (auto& host : seating.hosts) {
    if (host.hasInventory || (host.spares.empty() && host.plugs.back().isCabled())) continue;
    if (reseatInOrder(host, seating.designs[host.design], rails, wiring)) {
      hasChanged = true;
      continue;
    }
    auto spares = host.spares.size();
    for (auto& plug : host.plugs) {
      if (plug.isCabled() || spares == 0) continue;
      plug.state = Plug::State::Unknown;
      --spares;
    }
    if (spares < host.spares.size()) unknown.hosts.push_back(host.name);
  }
  if (!unknown.hosts.empty()) seating.gaps.push_back(std::move(unknown));
  if (hasChanged) seating.derive(wiring);
  return hasChanged;
}

}  // namespace topo
