#include <algorithm>
#include <map>
#include <tuple>

#include <set>
#include "topo/base/text.hpp"
#include "topo/network/checks.hpp"

namespace topo {
namespace {

/// Links that should be as fast as each other.
struct LinkClass {
  enum class Kind : std::uint8_t {
    Seat,     ///< of a design, and the seat
    Tiers,    ///< of a fabric, and the lower tier
    Adapter,  ///< without a seat: of a leaf, and the adapter's model
  };

  Kind kind;
  std::size_t of;
  std::size_t which;

  friend auto operator<=>(const LinkClass&, const LinkClass&) = default;
};

std::optional<LinkClass> classOf(const Cable& cable, const Network& network) {
  const auto near = cable.near.unit;
  const auto far = cable.far.unit;
  if (const auto& plug = network.seating.plugOf[near])
    return LinkClass{LinkClass::Kind::Seat, network.seating.hosts[plug->host].design, plug->seat};
  if (network.wiring.isAdapterOnSwitch(near))
    return LinkClass{LinkClass::Kind::Adapter, far, network.wiring.units[near].model};
  if (!network.wiring.units[near].isSwitch()) return std::nullopt;
  const auto lower = std::min(network.tiers.tierOf(near), network.tiers.tierOf(far));
  if (!lower || network.tiers.tierOf(near) == network.tiers.tierOf(far)) return std::nullopt;
  return LinkClass{LinkClass::Kind::Tiers, network.fabricOf(near), *lower};
}

class SlowLinkJudge {
 public:
  SlowLinkJudge(const Network& network, NetworkFindings& findings)
      : network_(network), wiring_(network.wiring), findings_(findings) {}

  void judge(const LinkClass& kind, const std::vector<CableId>& links) {
    const auto* usual = usualRateOf(links);
    const auto isSlow = [&](CableId id) {
      const auto& rate = wiring_.cables[id].rate;
      return rate.hasFallenBack() ||
             (usual != nullptr && rate.gigabits() > 0 && rate.gigabits() < usual->gigabits());
    };
    if (usual != nullptr) doubtEvenSplit(links, *usual);
    if (std::ranges::none_of(links, isSlow)) return;
    // What is known to be able to run at the usual rate.
    std::set<UnitId> fastUnits;
    std::set<std::uint32_t> fastModels;
    std::map<UnitId, std::size_t> slowLinksOn;
    for (const auto id : links) {
      for (const auto end : {wiring_.cables[id].near.unit, wiring_.cables[id].far.unit}) {
        if (isSlow(id)) {
          ++slowLinksOn[end];
        } else {
          fastUnits.insert(end);
          fastModels.insert(wiring_.units[end].model);
        }
      }
    }
    // Where the dump names no models, a switch whose links are all slow is taken for an older one.
    const auto mayBeOlder = [&](UnitId end) {
      const auto model = wiring_.units[end].model;
      return model != 0 ? !fastModels.contains(model)
                        : !fastUnits.contains(end) && slowLinksOn[end] >= kQuorum;
    };
    std::vector<CableId> ofOlderHardware;
    for (const auto id : links) {
      if (!isSlow(id)) continue;
      const auto& cable = wiring_.cables[id];
      if (!cable.rate.hasFallenBack() && (mayBeOlder(cable.near.unit) || mayBeOlder(cable.far.unit))) {
        ofOlderHardware.push_back(id);
      } else {
        report(id, kind, usual);
      }
    }
    if (!ofOlderHardware.empty()) reportOlderHardware(ofOlderHardware, kind, *usual);
  }

 private:
  /// The fastest rate that over half of the links reach; null if too few are known.
  const LinkRate* usualRateOf(const std::vector<CableId>& links) const {
    std::vector<const LinkRate*> rates;
    for (const auto id : links) {
      if (wiring_.cables[id].rate.gigabits() > 0) rates.push_back(&wiring_.cables[id].rate);
    }
    if (rates.size() < kQuorum) return nullptr;
    const auto middle = rates.begin() + static_cast<std::ptrdiff_t>((rates.size() - 1) / 2);
    std::ranges::nth_element(rates, middle, {}, &LinkRate::gigabits);
    return *middle;
  }

  /// Where exactly half are faster, no vote tells whether the others are meant to be slow.
  void doubtEvenSplit(const std::vector<CableId>& links, const LinkRate& usual) {
    const auto isFaster = [&](CableId id) { return wiring_.cables[id].rate.gigabits() > usual.gigabits(); };
    if (2 * static_cast<std::size_t>(std::ranges::count_if(links, isFaster)) != links.size()) return;
    auto& finding =
        findings_.add(Rule::NetworkSlowLink, "{} run at {} or less, and as many of their like at {}",
                      counted(links.size() / 2, "link"), usual.str(),
                      wiring_.cables[*std::ranges::find_if(links, isFaster)].rate.str());
    for (const auto id : links) {
      if (!isFaster(id)) finding.onCable(id, network_);
    }
    finding.diagnostic.note("one is {}", endsOf(wiring_.cables[finding.cables.front()]))
        .advise("see whether that is meant");
    finding.makeNote();
  }

  std::string likeOf(const LinkClass& kind) const {
    switch (kind.kind) {
      case LinkClass::Kind::Seat: return "that port of most hosts runs";
      case LinkClass::Kind::Tiers:
        return fmt::format("most links between {} and {} run", Tiers::nounOf(kind.which, 2),
                           Tiers::nounOf(kind.which + 1, 2));
      case LinkClass::Kind::Adapter: break;
    }
    return "most such adapters on that leaf run";
  }

  /// The lower end first.
  std::string endsOf(const Cable& cable) const {
    const bool isFromAbove = wiring_.units[cable.near.unit].isSwitch() &&
                             network_.tiers.tierOf(cable.near.unit) > network_.tiers.tierOf(cable.far.unit);
    return fmt::format("{} to {}", network_.nameOf(isFromAbove ? cable.far : cable.near),
                       network_.nameOf(isFromAbove ? cable.near : cable.far));
  }

  void report(CableId id, const LinkClass& kind, const LinkRate* usual) {
    const auto& cable = wiring_.cables[id];
    auto& finding =
        findings_.add(Rule::NetworkSlowLink, "the link from {} runs at {}", endsOf(cable), cable.rate.str());
    if (kind.kind == LinkClass::Kind::Tiers)
      finding.blame(network_.tiers.tierOf(cable.near.unit) == kind.which ? cable.near.unit : cable.far.unit,
                    network_);
    finding.onCable(id, network_).diagnostic.advise("reseat the cable, and replace it if the rate stays");
    if (usual != nullptr && !usual->hasFallenBack()) {
      finding.diagnostic.note("{} at {}", likeOf(kind), usual->str());
    } else {
      finding.diagnostic.note("a link falls back to one lane when its others fail");
    }
  }

  void reportOlderHardware(const std::vector<CableId>& links, const LinkClass& kind, const LinkRate& usual) {
    const auto& first = wiring_.cables[links.front()];
    auto& finding = findings_.add(Rule::NetworkSlowLink, "{} of other hardware {} slower; {} at {}",
                                  counted(links.size(), "link"), links.size() == 1 ? "is" : "are",
                                  likeOf(kind), usual.str());
    for (const auto id : links) finding.onCable(id, network_);
    finding.makeNote();
    finding.diagnostic.note("{} runs at {}", endsOf(first), first.rate.str());
  }

  const Network& network_;
  const Wiring& wiring_;
  NetworkFindings& findings_;
};

}  // namespace

void findSlowLinks(const Network& network, NetworkFindings& findings) {
  const auto& wiring = network.wiring;
  std::map<LinkClass, std::vector<CableId>> classes;
  std::size_t unknown = 0;
  for (CableId id = 0; id < wiring.cables.size(); ++id) {
    const auto& cable = wiring.cables[id];
    const auto kind = classOf(cable, network);
    if (!kind || wiring.units[cable.near.unit].isOnEthernet()) continue;
    classes[*kind].push_back(id);
    if (cable.rate.gigabits() == 0) ++unknown;
  }
  SlowLinkJudge judge(network, findings);
  for (const auto& [kind, links] : classes) judge.judge(kind, links);
  if (unknown > 0)
    findings.gaps.push_back(
        {Gap::Kind::Form, "the rates of " + counted(unknown, "link"),
         "the dump does not name them; NDR needs ibnetdiscover of rdma-core 34, and XDR that of 49"});
}

}  // namespace topo
