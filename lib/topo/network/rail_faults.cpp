#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/checks.hpp"

namespace topo {
namespace {

class RailJudge {
 public:
  RailJudge(const Network& network, Mates& mates, NetworkFindings& findings)
      : network_(network), seating_(network.seating), mates_(mates), findings_(findings) {}

  void judge(std::size_t design) {
    std::vector<PlugId> offRail;
    std::vector<PlugId> elsewhere;
    Gap unjudged{Gap::Kind::Unplaced, "the rails of some ports",
                 "their leaves have too few hosts of one design, or those do not agree"};
    for (const auto host : seating_.designs[design].hosts) {
      bool isWhollyJudged = true;
      const auto& own = mates_.of(host);
      for (PlugId id{host, 0}; id.seat < seating_.hosts[host].plugs.size(); ++id.seat) {
        const auto& plug = seating_[id];
        if (!plug.isCabled()) continue;
        if (network_.rails.belongsOn(plug.leaf, design, id.seat)) {
          if (isApartFrom(own, id)) elsewhere.push_back(id);
        } else if (network_.rails.isOffRail(plug.leaf, design, id.seat) || isOffTheLeaves(id) ||
                   isSwappedWithMinority(id)) {
          offRail.push_back(id);
        } else {
          isWhollyJudged = false;
        }
      }
      if (!isWhollyJudged) unjudged.hosts.push_back(seating_.hosts[host].name);
    }
    reportOffRail(design, offRail);
    for (const auto id : elsewhere) reportOtherGroup(id);
    reportPortNumbers(design);
    if (!unjudged.hosts.empty()) findings_.gaps.push_back(std::move(unjudged));
  }

 private:
  bool isApartFrom(const std::vector<HostId>& mates, PlugId id) {
    const auto leaf = seating_[id].leaf;
    const auto isHere = [&](HostId mate) { return seating_[{mate, id.seat}].leaf == leaf; };
    return !std::ranges::all_of(mates, isHere) && mates_.homeOf(id).value_or(leaf) != leaf;
  }

  /// Whether it is on a spine, or in another subnet than its mates have it in.
  bool isOffTheLeaves(PlugId id) {
    const auto leaf = seating_[id].leaf;
    const auto home = mates_.homeOf(id);
    if (!home || network_.wiring.units[leaf].isOnEthernet() ||
        network_.rails.seatsOn(leaf, seating_.hosts[id.host].design) != nullptr)
      return false;
    return network_.tiers.tierOf(leaf) != 0 ||
           network_.tiers.subnetOf(leaf) != network_.tiers.subnetOf(*home);
  }

  /// The seat of over half of the design's ports on a leaf whose hosts agree too little to make it a rail.
  std::optional<std::size_t> mainSeatOn(UnitId leaf, std::size_t design) {
    const auto [entry, isNew] = mainSeats_.try_emplace({leaf, design});
    if (!isNew || network_.rails.seatsOn(leaf, design) != nullptr) return entry->second;
    Ballot<std::size_t> seats;
    for (const auto host : seating_.hostsOn[leaf]) {
      const auto& plugs = seating_.hosts[host].plugs;
      for (std::size_t seat = 0; seat < plugs.size() && seating_.hosts[host].design == design; ++seat) {
        if (plugs[seat].isCabled() && plugs[seat].leaf == leaf) seats.add(seat);
      }
    }
    const auto main = seats.commonest();
    if (main && main->voters >= kQuorum && 2 * main->votes > main->voters) entry->second = main->value;
    return entry->second;
  }

  /// Two ports of one host that are each on the other's leaf are no design, however many hosts have that.
  bool isSwappedWithMinority(PlugId id) {
    const auto design = seating_.hosts[id.host].design;
    const auto seat = mainSeatOn(seating_[id].leaf, design);
    if (!seat || *seat == id.seat) return false;
    const auto& other = seating_[{id.host, *seat}];
    return other.isCabled() && mainSeatOn(other.leaf, design) == id.seat;
  }

  bool belongsWhereOtherIs(PlugId id, PlugId other) {
    const auto leaf = seating_[other].leaf;
    const auto design = seating_.hosts[id.host].design;
    if (!network_.rails.belongsOn(leaf, design, id.seat) && mainSeatOn(leaf, design) != id.seat) return false;
    return id.host == other.host || mates_.homeOf(id).value_or(leaf) == leaf;
  }

  /// Two cables of one host are the likeliest to have been swapped, and then any two on each other's leaves.
  std::map<PlugId, PlugId> findSwaps(const std::vector<PlugId>& offRail) {
    std::map<PlugId, PlugId> partnerOf;
    const auto pairWith = [&](PlugId id, const std::vector<PlugId>& candidates) {
      for (const auto other : candidates) {
        if (partnerOf.contains(id) || partnerOf.contains(other)) continue;
        if (belongsWhereOtherIs(id, other) && belongsWhereOtherIs(other, id))
          partnerOf.insert({{id, other}, {other, id}});
      }
    };
    std::map<HostId, std::vector<PlugId>> ofHost;
    std::map<UnitId, std::vector<PlugId>> onLeaf;
    for (const auto id : offRail) {
      ofHost[id.host].push_back(id);
      onLeaf[seating_[id].leaf].push_back(id);
    }
    for (const auto id : offRail) pairWith(id, ofHost[id.host]);
    for (const auto id : offRail) {
      if (const auto home = mates_.likelyHomeOf(id)) pairWith(id, onLeaf[*home]);
    }
    return partnerOf;
  }

  /// `the leaf for mlx5_1`: what the other hosts have on the switch that this port is on.
  std::string railUnder(PlugId id) {
    const auto design = seating_.hosts[id.host].design;
    const auto* rail = network_.rails.seatsOn(seating_[id].leaf, design);
    const auto main = mainSeatOn(seating_[id].leaf, design);
    std::vector<std::string> names;
    for (std::size_t seat = 0; seat < seating_.designs[design].seats.size(); ++seat) {
      if (rail != nullptr ? (*rail)[seat] : main == seat)
        names.push_back(seating_.designs[design].seats[seat].name);
    }
    return names.empty() ? "which is no leaf of any rail" : "the leaf for " + listed(names);
  }

  void reportOffRail(std::size_t design, const std::vector<PlugId>& offRail) {
    // Smaller designs agree by chance.
    const auto hosts = seating_.designs[design].hosts.size();
    const auto seats = seating_.designs[design].seats.size();
    const bool isSure = hosts >= 32 || (seats >= 4 && hosts * seats >= 20);
    const auto partnerOf = findSwaps(offRail);
    for (const auto id : offRail) {
      const auto partner = partnerOf.find(id);
      if (partner != partnerOf.end() && partner->second < id) continue;
      auto& finding = partner != partnerOf.end() ? reportSwap(id, partner->second) : reportStray(id);
      if (2 * seating_.hosts[id.host].cabledSeats().count() <= seats &&
          !seating_.hosts[id.host].hasInventory) {
        finding.makeNote();
        finding.diagnostic.note("the host has few of its design's ports, so it may be built otherwise");
      }
      if (isSure) continue;
      finding.makeNote();
      finding.diagnostic.note("with {}, this pattern may be chance", counted(hosts, "host"));
    }
  }

  NetworkFinding& reportSwap(PlugId one, PlugId other) {
    const bool isOneHost = one.host == other.host;
    const auto nameOf = [&](PlugId id) { return isOneHost ? network_.portNameOf(id) : network_.nameOf(id); };
    auto& finding = findings_.add(Rule::NetworkOffRail, "the cables of {} and {} are swapped", nameOf(one),
                                  nameOf(other));
    for (const auto id : {one, other})
      finding.onPlug(id, network_)
          .diagnostic.note("{} is on {}, {}", nameOf(id), network_.placeOf(id), railUnder(id));
    finding.diagnostic.advise(
        fmt::format("exchange the two cables, at the {} or at the switches", isOneHost ? "host" : "hosts"));
    return finding;
  }

  NetworkFinding& reportStray(PlugId id) {
    auto& finding = findings_.add(Rule::NetworkOffRail, "{} is on {}, {}", network_.portNameOf(id),
                                  network_.placeOf(id), railUnder(id));
    const auto home = mates_.likelyHomeOf(id);
    finding.onPlug(id, network_)
        .diagnostic.advise("move the cable to " +
                           (home ? network_.wiring.nameOf(*home) : "a leaf for " + seating_.seatOf(id).name));
    return finding;
  }

  void reportOtherGroup(PlugId id) {
    findings_
        .add(Rule::NetworkOtherGroup, "{} is on {}, and the host's neighbours have it on {}",
             network_.portNameOf(id), network_.placeOf(id), network_.wiring.nameOf(mates_.homeOf(id).value()))
        .onPlug(id, network_);
  }

  void reportPortNumbers(std::size_t design) {
    constexpr std::size_t kMostListed = 5;
    const auto& hosts = seating_.designs[design].hosts;
    const auto endOf = [&](const Plug& plug) -> const Cable::End& {
      return network_.wiring.farEndOf(plug.adapter);
    };
    std::vector<HostId> odd;
    for (const auto host : hosts) {
      const auto& plugs = seating_.hosts[host].plugs;
      const auto& usual = endOf(*std::ranges::find_if(plugs, &Plug::isCabled));
      const auto differs = [&](const Plug& plug) {
        return plug.isCabled() && (endOf(plug).number != usual.number || endOf(plug).label != usual.label);
      };
      if (std::ranges::any_of(plugs, differs)) odd.push_back(host);
    }
    if (odd.empty() || 5 * odd.size() >= hosts.size()) return;
    auto& finding =
        findings_.add(Rule::NetworkPortNumber, "the port numbers differ from leaf to leaf, and {} keep one",
                      counted(hosts.size() - odd.size(), "other host"));
    finding.hosts = seating_.namesOf(odd);
    odd.resize(std::min(odd.size(), kMostListed));
    for (const auto host : odd) {
      std::vector<std::string> ports;
      for (const auto& plug : seating_.hosts[host].plugs) {
        if (plug.isCabled()) ports.push_back(endOf(plug).portName());
      }
      finding.diagnostic.note("{} is on ports {}", seating_.hosts[host].name, fmt::join(ports, ", "));
    }
  }

  const Network& network_;
  const Seating& seating_;
  Mates& mates_;
  NetworkFindings& findings_;
  std::map<std::pair<UnitId, std::size_t>, std::optional<std::size_t>> mainSeats_;  ///< by leaf and design
};

/// Where each spine serves one rail, the same vote a tier up finds leaves that have changed places.
void findLeavesOffRail(const Network& network, NetworkFindings& findings) {
  const auto& tiers = network.tiers;
  if (tiers.all().size() < 2) return;
  std::map<UnitId, Ballot<std::size_t>> railsBelow;
  std::size_t uplinks = 0;
  for (const auto leaf : tiers.all().front().switches) {
    const auto rail = network.rails.numberOn(leaf);
    if (!rail) continue;
    for (const auto spine : tiers.neighboursOf(leaf)) {
      railsBelow[spine].add(*rail);
      ++uplinks;
    }
  }
  std::map<UnitId, std::size_t> railOf;
  std::size_t following = 0;
  for (const auto& [spine, ballot] : railsBelow) {
    const auto habit = ballot.twoThirds();
    if (!habit) continue;
    railOf.emplace(spine, habit->value);
    following += habit->votes;
  }
  if (5 * following < 4 * uplinks) return;
  for (const auto leaf : tiers.all().front().switches) {
    const auto rail = network.rails.numberOn(leaf);
    const auto all = tiers.uplinksOf(leaf);
    auto strays = all;
    std::erase_if(strays, [&](const Tiers::Link& link) {
      return !rail || !railOf.contains(link.to) || railOf[link.to] == rail;
    });
    if (strays.empty()) continue;
    const auto& first = network.wiring.cables[strays.front().cable];
    auto& finding =
        findings.add(Rule::NetworkOffRail, "it serves {}, but has {} of its {} on the spines for {}",
                     network.nameOfRail(rail.value()), strays.size(), counted(all.size(), "uplink"),
                     network.nameOfRail(railOf[strays.front().to]));
    finding.blame(leaf, network)
        .diagnostic
        .note("one is {} to {}", network.nameOf(first.endOn(leaf)),
              network.nameOf(first.endOn(strays.front().to)))
        .advise(
            strays.size() == all.size()
                ? "exchange its hosts' cables with those on the leaf of that rail, or exchange the uplinks"
                : "move those cables to the spines of its own rail");
    for (const auto& link : strays) finding.cables.push_back(link.cable);
  }
}

}  // namespace

void findRailFaults(const Network& network, Mates& mates, NetworkFindings& findings) {
  RailJudge judge(network, mates, findings);
  for (std::size_t design = 0; design < network.seating.designs.size(); ++design) {
    const auto& [seats, hosts] = network.seating.designs[design];
    if (network.rails.countOf(design) > 0) judge.judge(design);
    if (network.rails.arePartlyFollowed(design))
      findings.gaps.push_back({Gap::Kind::Unplaced, "the rails",
                               "most ports keep to rails, but over a fifth do not, which is too many to tell "
                               "faults from a design",
                               false, network.seating.namesOf(hosts)});
    if (hosts.size() < kQuorum && seats.size() > 1)
      findings.gaps.push_back({Gap::Kind::Unplaced, "the rails", "too few hosts have the same ports", false,
                               network.seating.namesOf(hosts)});
  }
  findLeavesOffRail(network, findings);
}

}  // namespace topo
