#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/checks.hpp"

namespace topo {
namespace {

class AbsenceJudge {
 public:
  AbsenceJudge(const Network& network, Mates& mates, NetworkFindings& findings)
      : network_(network), seating_(network.seating), mates_(mates), findings_(findings) {
    for (UnitId id = 0; id < network.wiring.units.size(); ++id) {
      if (network.isOfNoHost(id)) namelessOn_[network.wiring.farEndOf(id).unit].push_back(id);
    }
  }

  void judge(std::size_t design) {
    const auto& [seats, hosts] = seating_.designs[design];
    std::vector<std::size_t> cabled(seats.size());
    for (const auto host : hosts) {
      for (std::size_t seat = 0; seat < seats.size(); ++seat)
        cabled[seat] += seating_[{host, seat}].isCabled() ? 1 : 0;
    }
    for (const auto host : hosts) {
      std::vector<PlugId> absent;
      for (PlugId id{host, 0}; id.seat < seats.size(); ++id.seat) {
        if (seating_[id].state != Plug::State::Absent) continue;
        const auto rail = network_.rails.numberOf(design, id.seat);
        if (rail && isLackedByAllMates(id)) {
          ofLostLeaf_[{network_.groups.ofHost[host], *rail}].push_back(id);
        } else if (!reportNameless(id)) {
          absent.push_back(id);
        }
      }
      if (!absent.empty()) reportHost(absent, cabled);
    }
  }

  void reportLostLeaves() {
    for (auto& [leaf, plugs] : ofLostLeaf_) {
      std::ranges::sort(plugs);
      std::set<std::string> names;
      for (const auto id : plugs) names.insert(seating_.seatOf(id).name);
      auto& finding =
          findings_.add(Rule::NetworkPortAbsent,
                        "no host of group {} has a link on {}, so its leaf is off, unreachable or gone",
                        Groups::nameOf(leaf.first), listed({names.begin(), names.end()}));
      for (const auto id : plugs) finding.onPlug(id, network_);
      std::vector<std::string> others;
      for (const auto other : network_.groups.all[leaf.first].leaves)
        others.push_back(network_.wiring.nameOf(other));
      std::ranges::sort(others, naturalLess);
      finding.diagnostic.note("the group's other leaves are {}", listed(others, 8))
          .advise("look at that leaf's power and its uplinks");
    }
  }

 private:
  /// A host of another design in the same group counts too, if it has that rail.
  bool isLackedByAllMates(PlugId id) {
    const auto rail = network_.rails.numberOf(seating_.hosts[id.host].design, id.seat);
    const auto& [hosts, leaves] = network_.groups.all[network_.groups.ofHost[id.host]];
    if (hosts.size() < 2 ||
        std::ranges::any_of(leaves, [&](UnitId leaf) { return network_.rails.numberOn(leaf) == rail; }))
      return false;
    return std::ranges::none_of(mates_.of(id.host), [&](HostId mate) {
      return seating_[{mate, id.seat}].isCabled();
    });
  }

  /// Returns whether an adapter that names no host stands where this port belongs.
  bool reportNameless(PlugId id) {
    const auto home = seating_.hosts[id.host].hasInventory ? std::nullopt : mates_.likelyHomeOf(id);
    if (!home || namelessOn_[*home].empty()) return false;
    const auto adapter = namelessOn_[*home].back();
    namelessOn_[*home].pop_back();
    auto& finding =
        findings_.add(Rule::NetworkPortAbsent, "no port is named {}, but one without a host's name is on {}",
                      network_.portNameOf(id), network_.wiring.nameOf(network_.wiring.farEndOf(adapter)));
    finding.onPlug(id, network_).onSwitch(network_.wiring.units[*home]).makeNote();
    finding.diagnostic.advise("give the host's inventory, which tells by the GUID");
    return true;
  }

  void reportHost(const std::vector<PlugId>& absent, const std::vector<std::size_t>& cabled) {
    const auto& host = seating_.hosts[absent.front().host];
    std::vector<std::string> names;
    std::size_t others = 0;
    for (const auto id : absent) {
      names.push_back(network_.portNameOf(id));
      others = std::max(others, cabled[id.seat]);
    }
    auto& finding = findings_.add(Rule::NetworkPortAbsent, "it has no link on {}, which {} of its design {}",
                                  listed(names, 8), counted(others, "host"), others == 1 ? "has" : "have");
    for (const auto id : absent) describePlug(id, finding.onPlug(id, network_));
    if (host.hasInventory || (others >= kQuorum && 2 * absent.size() <= host.plugs.size())) {
      finding.diagnostic.advise("look at the cable and at both its ends");
      return;
    }
    finding.makeNote();
    finding.diagnostic.advise("it may be built otherwise; its inventory would tell");
  }

  void describePlug(PlugId id, NetworkFinding& finding) {
    const auto& plug = seating_[id];
    if (const auto home = mates_.likelyHomeOf(id))
      finding.onSwitch(network_.wiring.units[*home])
          .diagnostic.note("{} belongs on {}", plug.name, network_.wiring.nameOf(*home));
    const auto isNamesake = [&](const Plug& other) { return other.isCabled() && other.name == plug.name; };
    if (std::ranges::any_of(seating_.hosts[id.host].plugs, isNamesake))
      finding.diagnostic.note(
          "that is the other hosts' name for it; this one's {} is on a later rail, as when a lost adapter "
          "renumbers the rest, or else it is miscabled",
          plug.name);
    switch (plug.condition) {
      case Plug::Condition::Up:
        finding.diagnostic.note("the inventory has {} up, so it has gone down since, or is on another subnet",
                                plug.name);
        break;
      case Plug::Condition::Down: finding.diagnostic.note("the inventory has {} down", plug.name); break;
      case Plug::Condition::Missing: finding.diagnostic.note("the inventory lacks {} too", plug.name); break;
      case Plug::Condition::Unknown: break;
    }
  }

  const Network& network_;
  const Seating& seating_;
  Mates& mates_;
  NetworkFindings& findings_;
  std::map<UnitId, std::vector<UnitId>> namelessOn_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<PlugId>> ofLostLeaf_;  ///< by group and rail
};

}  // namespace

void findAbsentPorts(const Network& network, Mates& mates, NetworkFindings& findings) {
  const auto& seating = network.seating;
  AbsenceJudge judge(network, mates, findings);
  for (std::size_t design = 0; design < seating.designs.size(); ++design) judge.judge(design);
  judge.reportLostLeaves();
  for (const auto [smaller, larger, shared] : seating.likenesses) {
    auto& finding = findings.add(Rule::NetworkPortAbsent, "these have {} of the {} ports of {}", shared,
                                 seating.designs[larger].seats.size(),
                                 counted(seating.designs[larger].hosts.size(), "other host"));
    finding.hosts = seating.namesOf(seating.designs[smaller].hosts);
    finding.makeNote();
    finding.diagnostic.advise("so many are taken to be built otherwise; their inventories would tell");
  }
}

}  // namespace topo
