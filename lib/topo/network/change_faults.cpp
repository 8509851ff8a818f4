#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/network/checks.hpp"
#include "topo/network/lldp.hpp"

namespace topo {
namespace {

class ChangeJudge {
 public:
  ChangeJudge(const Network& network, const WiringChanges& changes, Mates& mates, NetworkFindings& findings)
      : network_(network),
        changes_(changes),
        before_(changes.baseline),
        tiersBefore_(before_),
        mates_(mates),
        findings_(findings) {
    for (auto& finding : findings.all) {
      if (finding.diagnostic.severity == Severity::Note) continue;
      const auto rule = finding.diagnostic.rule;
      for (const auto cable : finding.cables) ofCable_.emplace(std::pair(rule, cable), &finding);
      if (rule == Rule::NetworkFewUplinks) ofShortLeaf_.emplace(finding.faultySwitches.front(), &finding);
      if (rule != Rule::NetworkPortAbsent) continue;
      for (const auto id : finding.plugs)
        ofAbsence_.emplace(withoutDomain(network.seating.hosts[id.host].name), &finding);
    }
    for (UnitId id = 0; id < before_.units.size(); ++id) {
      if (before_.units[id].isSwitch() && changes.unitNow[id])
        subnetsSeenAgain_.insert(tiersBefore_.subnetOf(id));
    }
    for (const auto& host : before_.hosts) {
      if (std::ranges::none_of(host.ports, [&](UnitId port) { return changes.unitNow[port].has_value(); }))
        goneHosts_.insert(host.name);
    }
  }

  void moved(CableId before, CableId now) {
    const auto& was = before_.cables[before];
    const auto& is = network_.wiring.cables[now];
    if (const auto known = ofCable_.find({Rule::NetworkOffRail, now}); known != ofCable_.end())
      return annotate(*known->second, was);
    auto& finding = findings_.add(Rule::NetworkCableMoved, "the cable from {} now runs from {} to {}",
                                  endsBefore(was), network_.nameOf(is.near), network_.nameOf(is.far));
    finding.onCable(now, network_);
    const auto& plug = network_.seating.plugOf[is.near.unit];
    const bool joinsTheSame = std::minmax(changes_.unitNow[was.near.unit], changes_.unitNow[was.far.unit]) ==
                              std::minmax(std::optional(is.near.unit), std::optional(is.far.unit));
    if (joinsTheSame || (plug && mates_.homeOf(*plug) == is.far.unit)) finding.makeNote();
  }

  void slowed(CableId before, CableId now) {
    const auto was = before_.cables[before].rate.str();
    const auto& is = network_.wiring.cables[now];
    if (const auto known = ofCable_.find({Rule::NetworkSlowLink, now}); known != ofCable_.end()) {
      known->second->diagnostic.note("in the baseline it ran at {}", was);
      return;
    }
    findings_
        .add(Rule::NetworkCableSlowed, "the link from {} to {} has slowed from {} to {}",
             network_.nameOf(is.near), network_.nameOf(is.far), was, is.rate.str())
        .onCable(now, network_);
  }

  void lost(CableId id) {
    const auto& cable = before_.cables[id];
    const auto& far = before_.units[cable.far.unit];
    if (far.isOnEthernet() && goneHosts_.contains(before_.units[cable.near.unit].host)) {
      hostsWithoutReport_.insert(before_.units[cable.near.unit].host);
      return;
    }
    if (far.isSwitch() && !far.isOnEthernet() &&
        !subnetsSeenAgain_.contains(tiersBefore_.subnetOf(cable.far.unit))) {
      subnetsWithoutDump_.insert(before_.nameOf(tiersBefore_.subnetOf(cable.far.unit)));
      return;
    }
    for (const auto end : {cable.far.unit, cable.near.unit}) {
      if (!before_.units[end].isSwitch() || changes_.unitNow[end]) continue;
      ofGoneSwitch_[end].push_back(id);
      return;
    }
    const auto& near = before_.units[cable.near.unit];
    if (goneHosts_.contains(near.host)) {
      hostsGoneAlone_.insert(near.host);
    } else if (auto* known = findingAboutLoss(cable)) {
      annotate(*known, cable);
    } else {
      auto& finding = findings_.add(Rule::NetworkCableLost, "the cable from {} is gone", endsBefore(cable));
      for (const auto* end : {&near, &before_.units[cable.far.unit]})
        end->isSwitch() ? finding.onSwitch(*end) : finding.onHost(end->host);
    }
  }

  void finish() {
    if (!hostsWithoutReport_.empty())
      findings_.gaps.push_back({Gap::Kind::Source,
                                "the cables",
                                "the baseline has the host, and now no report of lldpctl shows a switch",
                                true,
                                {hostsWithoutReport_.begin(), hostsWithoutReport_.end()}});
    if (!subnetsWithoutDump_.empty())
      findings_.gaps.push_back(
          {Gap::Kind::Unplaced, counted(subnetsWithoutDump_.size(), "subnet") + " of the baseline",
           "no dump has " + listed({subnetsWithoutDump_.begin(), subnetsWithoutDump_.end()}), true});
    for (const auto& [id, cables] : ofGoneSwitch_) reportGoneSwitch(before_.units[id], cables);
    if (!hostsGoneAlone_.empty())
      findings_
          .add(Rule::NetworkCableLost, "{} of the baseline {} no link now",
               counted(hostsGoneAlone_.size(), "host"), hostsGoneAlone_.size() == 1 ? "has" : "have")
          .hosts.assign(hostsGoneAlone_.begin(), hostsGoneAlone_.end());
  }

 private:
  std::string endsBefore(const Cable& cable) const {
    return before_.nameOf(cable.near) + " to " + before_.nameOf(cable.far);
  }

  void annotate(NetworkFinding& finding, const Cable& was) const {
    constexpr std::size_t kMostNotes = 10;
    if (finding.diagnostic.notes.size() < kMostNotes)
      finding.diagnostic.note("the baseline has a cable from {}", endsBefore(was));
  }

  NetworkFinding* findingAboutLoss(const Cable& cable) const {
    if (const auto known = ofAbsence_.find(withoutDomain(before_.units[cable.near.unit].host));
        known != ofAbsence_.end())
      return known->second;
    if (!before_.units[cable.near.unit].isSwitch()) return nullptr;
    for (const auto end : {cable.near.unit, cable.far.unit}) {
      const auto now = changes_.unitNow[end];
      if (now && ofShortLeaf_.contains(*now)) return ofShortLeaf_.at(*now);
    }
    return nullptr;
  }

  void reportGoneSwitch(const Unit& gone, const std::vector<CableId>& cables) {
    std::set<std::string> hosts;
    std::set<NetworkFinding*> known;
    for (const auto id : cables) {
      const auto& host = before_.units[before_.cables[id].near.unit].host;
      if (host.empty()) continue;
      hosts.insert(host);
      known.insert(findingAboutLoss(before_.cables[id]));
    }
    if (known.size() == 1 && !known.contains(nullptr)) {
      (*known.begin())->onSwitch(gone).diagnostic.note("the baseline has {}, which is gone", gone.name);
      return;
    }
    findings_
        .add(Rule::NetworkCableLost, "the switch {} is gone, with {}", gone.name,
             counted(cables.size(), "cable"))
        .onSwitch(gone)
        .hosts.assign(hosts.begin(), hosts.end());
  }

  const Network& network_;
  const WiringChanges& changes_;
  const Wiring& before_;
  Tiers tiersBefore_;
  Mates& mates_;
  NetworkFindings& findings_;
  // The warnings that stand already.
  std::map<std::pair<Rule, CableId>, NetworkFinding*> ofCable_;
  std::map<UnitId, NetworkFinding*> ofShortLeaf_;
  std::map<std::string_view, NetworkFinding*> ofAbsence_;

  std::set<UnitId> subnetsSeenAgain_;
  std::set<std::string> subnetsWithoutDump_;  ///< by one of their switches
  std::set<std::string> hostsWithoutReport_;
  std::set<std::string_view> goneHosts_;
  std::set<std::string_view> hostsGoneAlone_;  ///< and not with their switch
  std::map<UnitId, std::vector<CableId>> ofGoneSwitch_;
};

}  // namespace

void findChangeFaults(const Network& network, const WiringChanges& changes, Mates& mates,
                      NetworkFindings& findings) {
  using enum WiringChanges::Change::Kind;
  ChangeJudge judge(network, changes, mates, findings);
  for (const auto& [kind, before, now] : changes.all) {
    if (kind == Moved) judge.moved(before.value(), now.value());
    if (kind == Slowed) judge.slowed(before.value(), now.value());
    if (kind == Lost) judge.lost(before.value());
  }
  judge.finish();
}

}  // namespace topo
