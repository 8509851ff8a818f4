#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/network/checks.hpp"

namespace topo {
namespace {

/// The switches of one tier in one fabric, or those of them that serve one design.
struct Peers {
  Ballot<std::size_t> uplinks;
  Ballot<double> gigabitsUp;
  double mostDown = 0;
  std::vector<UnitId> switches;

  void add(UnitId id, const Tiers& tiers) {
    uplinks.add(tiers.uplinksOf(id).size());
    gigabitsUp.add(tiers.capacityOf(id).up);
    mostDown = std::max(mostDown, tiers.capacityOf(id).down);
    switches.push_back(id);
  }
  std::size_t usualUplinks() const {
    const auto usual = uplinks.majority();
    return usual ? usual->value : 0;
  }
};

class UplinkJudge {
 public:
  UplinkJudge(const Network& network, NetworkFindings& findings)
      : network_(network), tiers_(network.tiers), findings_(findings) {}

  void judgeLeaves() {
    const auto& leaves = tiers_.all().front().switches;
    std::map<UnitId, Peers> ofFabric;
    std::map<std::pair<UnitId, std::optional<std::size_t>>, Peers> ofDesign;
    std::map<std::pair<UnitId, std::optional<std::size_t>>, Peers> ofGroup;
    for (const auto leaf : leaves) {
      ofGroup[{network_.fabricOf(leaf), groupOfRail(leaf)}].add(leaf, tiers_);
      ofFabric[network_.fabricOf(leaf)].add(leaf, tiers_);
      ofDesign[{network_.fabricOf(leaf), mainDesignOn(leaf)}].add(leaf, tiers_);
    }
    for (const auto leaf : leaves) {
      const auto& all = ofFabric[network_.fabricOf(leaf)];
      const auto& alike = ofDesign[{network_.fabricOf(leaf), mainDesignOn(leaf)}];
      const auto& wider = alike.usualUplinks() >= all.usualUplinks() ? alike : all;
      // The leaves of a group have the same hosts, so nothing excuses one that has fewer than the others.
      const auto& siblings = ofGroup[{network_.fabricOf(leaf), groupOfRail(leaf)}];
      const bool isBelowSiblings = groupOfRail(leaf) && isShort(leaf, siblings);
      const auto& peers =
          isBelowSiblings && siblings.usualUplinks() != wider.usualUplinks() ? siblings : wider;
      if (!isShort(leaf, peers)) continue;
      auto& finding = report(leaf, peers);
      if (const auto reason = isBelowSiblings ? std::nullopt : whyFewMayBeMeant(leaf, peers, alike)) {
        finding.makeNote();
        finding.diagnostic.advise(*reason + ", so this may be meant");
      }
    }
    for (const auto& [fabric, peers] : ofFabric) {
      if (peers.switches.size() > 1 && !peers.uplinks.majority() && peers.uplinks.votes().size() > 1 &&
          peers.gigabitsUp.votes().size() > 1)
        findings_.gaps.push_back(
            {Gap::Kind::Unplaced, "some uplinks",
             fmt::format("the {} leaves around {} have no usual number of them", peers.switches.size(),
                         network_.wiring.nameOf(peers.switches.front()))});
    }
  }

  /// A missing link above the leaves is a small share of what any host can use.
  void judgeUpperTier(std::size_t tier) {
    std::map<UnitId, Peers> ofFabric;
    for (const auto id : tiers_.all()[tier].switches) ofFabric[network_.fabricOf(id)].add(id, tiers_);
    for (const auto& [fabric, peers] : ofFabric) {
      std::vector<UnitId> wanting;
      std::vector<std::string> names;
      for (const auto id : peers.switches) {
        if (!isShort(id, peers)) continue;
        wanting.push_back(id);
        names.push_back(fmt::format("{} ({})", network_.wiring.nameOf(id), tiers_.uplinksOf(id).size()));
      }
      if (wanting.empty()) continue;
      auto& finding =
          findings_.add(Rule::NetworkFewUplinks, "{} of {} {} {} fewer than the usual {}", wanting.size(),
                        peers.switches.size(), Tiers::nounOf(tier, 2), wanting.size() == 1 ? "has" : "have",
                        counted(peers.usualUplinks(), "uplink"));
      for (const auto id : wanting) finding.blame(id, network_);
      finding.place = Tiers::nounOf(tier, 2);
      finding.makeNote();
      finding.diagnostic.note("{}", listed(names, 6));
    }
  }

 private:
  std::optional<std::size_t> mainDesignOn(UnitId leaf) const {
    Ballot<std::size_t> designs;
    for (const auto host : network_.seating.hostsOn[leaf]) designs.add(network_.seating.hosts[host].design);
    const auto main = designs.commonest();
    return main ? std::optional(main->value) : std::nullopt;
  }

  /// Nothing for a leaf that is no rail.
  std::optional<std::size_t> groupOfRail(UnitId leaf) const {
    if (!network_.rails.numberOn(leaf)) return std::nullopt;
    Ballot<std::size_t> groups;
    for (const auto host : network_.seating.hostsOn[leaf]) groups.add(network_.groups.ofHost[host]);
    return groups.commonest().value().value;
  }

  std::optional<std::string> whyFewMayBeMeant(UnitId leaf, const Peers& peers, const Peers& alike) const {
    const auto count = tiers_.uplinksOf(leaf).size();
    if (count == 0) return std::nullopt;
    if (count == alike.usualUplinks()) return "most leaves of such hosts have as few";
    const auto share = tiers_.capacityOf(leaf).down / peers.mostDown;
    if (peers.usualUplinks() % count == 0 &&
        share * static_cast<double>(peers.usualUplinks()) <= static_cast<double>(count))
      return "it has fewer hosts in proportion";
    if (alike.usualUplinks() == 0 && 2 * alike.mostDown <= peers.mostDown)
      return "it serves a few hosts of another design";
    return std::nullopt;
  }

  /// Fewer links that are faster are no fault.
  bool isShort(UnitId id, const Peers& peers) const {
    if (tiers_.uplinksOf(id).size() >= peers.usualUplinks()) return false;
    const auto usual = peers.gigabitsUp.commonest().value().value;
    return usual == 0 || tiers_.capacityOf(id).up < usual;
  }

  NetworkFinding& report(UnitId leaf, const Peers& peers) {
    const auto usual = peers.uplinks.majority().value();
    auto& finding = findings_.add(Rule::NetworkFewUplinks, "it has {}, where {} of {} leaves have {}",
                                  counted(tiers_.uplinksOf(leaf).size(), "uplink"), usual.votes, usual.voters,
                                  usual.value);
    finding.blame(leaf, network_);
    const auto models = soundLeavesBeside(leaf, usual.value);
    if (const auto missing = missingSpines(leaf, models); !missing.empty())
      finding.diagnostic.note("beside the leaves on the same spines, it lacks {}", listed(missing));
    const auto& hosts = network_.seating.hostsOn[leaf];
    if (!hosts.empty())
      finding.diagnostic.note("it serves {}", foldHosts(network_.seating.namesOf(hosts), 0));
    const auto ports = emptyPorts(leaf, models);
    finding.diagnostic.advise(ports.empty()
                                  ? "look at its ports to the spines"
                                  : fmt::format("look at its {} {}, which those use for uplinks",
                                                ports.size() == 1 ? "port" : "ports", listed(ports, 8)));
    return finding;
  }

  /// Some of the leaves that have the usual number, and share most of this one's spines.
  std::vector<UnitId> soundLeavesBeside(UnitId leaf, std::size_t usual) const {
    constexpr std::size_t kMost = 16;
    const auto spines = tiers_.neighboursOf(leaf);
    Ballot<UnitId> shared;
    for (const auto spine : spines) {
      for (const auto other : tiers_.neighboursOf(spine)) shared.add(other);
    }
    std::vector<UnitId> sound;
    for (const auto& [other, count] : shared.votes()) {
      if (sound.size() < kMost && 2 * count > spines.size() && tiers_.tierOf(other) == 0 &&
          tiers_.uplinksOf(other).size() == usual)
        sound.push_back(other);
    }
    return sound;
  }

  /// `1 link to spine3`, for each spine to which most of the models have more.
  std::vector<std::string> missingSpines(UnitId leaf, const std::vector<UnitId>& models) const {
    const auto linksBySpine = [&](UnitId id) {
      std::map<UnitId, std::size_t> links;
      for (const auto& link : tiers_.uplinksOf(id)) ++links[link.to];
      return links;
    };
    std::map<UnitId, Ballot<std::size_t>> usualTo;
    for (const auto model : models) {
      for (const auto& [spine, links] : linksBySpine(model)) usualTo[spine].add(links);
    }
    auto own = linksBySpine(leaf);
    std::vector<std::string> missing;
    for (const auto& [spine, ballot] : usualTo) {
      const auto usual = ballot.commonest().value();
      if (2 * usual.votes > models.size() && own[spine] < usual.value)
        missing.push_back(fmt::format("{} to {}", counted(usual.value - own[spine], "link"),
                                      network_.wiring.nameOf(spine)));
    }
    std::ranges::sort(missing, naturalLess);
    return missing;
  }

  /// The ports that most of the models use for uplinks, and on which this leaf has no link to a switch.
  std::vector<std::string> emptyPorts(UnitId leaf, const std::vector<UnitId>& models) const {
    const auto portOf = [&](UnitId id, const Tiers::Link& link) {
      return network_.wiring.cables[link.cable].endOn(id).portName();
    };
    std::map<std::string, std::size_t> users;
    for (const auto model : models) {
      for (const auto& link : tiers_.uplinksOf(model)) ++users[portOf(model, link)];
    }
    for (const auto& link : tiers_.linksOf(leaf)) users.erase(portOf(leaf, link));
    std::erase_if(users, [&](const auto& port) { return 2 * port.second <= models.size(); });
    auto ports = keysOf(users);
    std::ranges::sort(ports, naturalLess);
    // A leaf that uses other ports than its like tells nothing by its empty ones.
    if (!models.empty() &&
        ports.size() + tiers_.uplinksOf(leaf).size() != tiers_.uplinksOf(models.front()).size())
      ports.clear();
    return ports;
  }

  const Network& network_;
  const Tiers& tiers_;
  NetworkFindings& findings_;
};

}  // namespace

void findUplinkFaults(const Network& network, NetworkFindings& findings) {
  const auto tiers = network.tiers.all().size();
  UplinkJudge judge(network, findings);
  if (tiers > 1) judge.judgeLeaves();
  for (std::size_t tier = 1; tier + 1 < tiers; ++tier) judge.judgeUpperTier(tier);
}

}  // namespace topo
