#include "topo/plan/advice.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

constexpr const char* kCureForGuests =
    "no PCIe switch shows; if this is a virtual machine, give it its host's layout with `topo trim HOST "
    "--guest GUEST`";
constexpr const char* kCureForGpuDirect =
    "restore GPUDirect: it needs the peer-memory module, or a driver with DMA-BUF";

class Adviser {
 public:
  Adviser(const PlanSubject& subject, const Plan& plan, const std::vector<Bottleneck>& bottlenecks)
      : subject_(subject),
        plan_(plan),
        fabric_(plan.fabric),
        release_(subject.release),
        bottlenecks_(bottlenecks) {}

  std::vector<Finding> run() {
    checkRelay();
    if (!checkFallback()) {
      checkOverload();
      checkModels();
      checkGpuDirect();
      checkIdleNics();
    }
    checkGroups();
    std::vector all(findings_.all().begin(), findings_.all().end());
    std::ranges::stable_sort(all, std::greater(), &Finding::severity);
    return all;
  }

 private:
  std::optional<BusId> idOf(NodeId id) const {
    const auto* device = subject_.deviceOf(id);
    return device != nullptr ? device->id : std::nullopt;
  }

  void checkRelay() {
    if (!plan_.absentRelay) return;
    findings_
        .add(Rule::PlanAborts, {},
             "{} stops: an NVLink path runs through {}, which it has put in another group", release_.title,
             fabric_.labelOf(*plan_.absentRelay))
        .on(idOf(*plan_.absentRelay))
        .advise("set NCCL_NET_DISABLE_INTRA=1");
  }

  bool checkFallback() {
    const PlannedGraph* fallen = nullptr;
    for (const auto& group : plan_.groups) {
      const auto found =
          std::ranges::find(group.graphs, PlannedGraph::Origin::Fallback, &PlannedGraph::origin);
      if (fallen == nullptr && found != group.graphs.end()) fallen = &*found;
    }
    if (fallen == nullptr) return false;
    auto& finding = findings_.add(Rule::PlanFallback, {}, "{} finds no {}, and falls back to one channel",
                                  release_.title, nameOf(fallen->kind));
    if (fallen->kind == GraphKind::Tree) finding.note("the ring must then make do with one channel too");
    if (plan_.loads.empty()) return true;
    const auto narrowest = withEnds(std::ranges::min(plan_.loads, {}, &LinkLoad::bandwidth), fabric_);
    finding
        .note("its narrowest link is {}, with {} GB/s", describe(narrowest, plan_, release_),
              formatNumber(narrowest.link.bandwidth))
        .on(idOf(narrowest.device))
        .advise("widen that link, or leave out what lies behind it");
    return true;
  }

  void checkOverload() {
    if (bottlenecks_.empty() || !bottlenecks_.front().link.isOverloaded()) return;
    const auto& worst = bottlenecks_.front();
    const auto others =
        static_cast<std::size_t>(std::ranges::count(bottlenecks_, true, &Bottleneck::isPrimary) - 1);
    auto& finding = findings_.add(
        Rule::PlanOverloaded, {}, "the rings ask {} GB/s of {}, which has {}{}",
        formatNumber(worst.link.load), describe(worst, plan_, release_), formatNumber(worst.link.bandwidth),
        others > 0 ? fmt::format(" (and too much of {})", counted(others, "other link")) : "");
    const bool hasTrainedLow =
        worst.link.hop.kind == LinkKind::Pci && subject_.trainedUplinks.contains(worst.device);
    finding.on(idOf(worst.device))
        .note("{}", hasTrainedLow ? "it runs below its maximum, by which the plan is made"
                    : release_.settings.disablesP2p
                        ? "a built-in model counts on the GPU links, although P2P is off"
                        : "a built-in model takes no account of link speeds")
        .note("at that link's pace the rings carry {} GB/s, not {}",
              formatNumber(plan_.sustainedBusBandwidth()), formatNumber(plan_.busBandwidth()))
        .advise(
            hasTrainedLow ? "repair the link"
            : release_.settings.disablesP2p
                ? "restore P2P"
                : "widen the link; RCCL_MODEL_MATCHING_DISABLE=1 makes the library plan for what is there");
  }

  void checkModels() {
    using enum ModelFit::Miss;
    const auto& fit = plan_.fit;
    if (fit.channelCap) return checkCap();
    // Where another model may match, none is known to be lost.
    if (fit.miss == None || (fit.miss == NicPlaces && fit.mayMatchAnother)) return;
    auto& finding = findings_.add(
        Rule::PlanModelLost, {}, "{} does not use its built-in rings, which give {} GB/s: {}", release_.title,
        formatNumber(plan_.gpuBandwidth),
        fit.miss == GpuLink ? "an XGMI link is missing"
        : fit.miss == Nic   ? "they need eight NICs"
                            : "they need each GPU to reach a NIC of its own by PXB, with GPUDirect");
    if (fit.miss == NicPlaces) finding.severity = Severity::Note;
    if (fit.miss != NicPlaces)
      finding.advise(fit.miss == GpuLink ? "repair the link" : "restore the missing NICs");
  }

  void checkCap() {
    auto uncapped = subject_;
    uncapped.release.settings.disablesModels = true;
    const double possible = planJob(uncapped, plan_.hosts, PlanDepth::Bandwidth).allReduce();
    if (possible <= plan_.allReduce()) return;
    auto& finding = findings_.add(
        Rule::PlanCapped, {}, "{} stops at {}, since {}", release_.title, counted(plan_.channels, "channel"),
        plan_.fit.miss == ModelFit::Miss::GpuLink ? "a missing XGMI link has cost the node its built-in rings"
                                                  : "no built-in model is known to match these GPUs");
    finding.advise(fmt::format("RCCL_MODEL_MATCHING_DISABLE=1 lifts the cap, and gives {} GB/s",
                               formatNumber(possible)));
    if (plan_.fit.mayMatchAnother && plan_.fit.miss == ModelFit::Miss::None)
      finding
          .note(
              "if a model does match, there is no cap; the job's log then says \"Found matching Rome model\"")
          .severity = Severity::Note;
  }

  /// Beyond the level it is by design on many servers, unless a guest hides the switches that bring NICs
  /// near.
  void checkGpuDirect() {
    const auto isStaged = [&](const NetUse& use) {
      return fabric_.nodes[use.net].asNet().port != 0 && use.gpuDirect != NetUse::GpuDirect::Yes;
    };
    if (plan_.netUses.empty() || !std::ranges::all_of(plan_.netUses, isStaged)) return;
    const auto& first = plan_.netUses.front();
    auto& finding =
        findings_
            .add(Rule::NoGpuDirect, {},
                 "no ring uses GPUDirect, so all traffic between hosts is copied through host memory")
            .on(idOf(first.gpu));
    const bool isTooFar = first.gpuDirect == NetUse::GpuDirect::BeyondLevel;
    const bool hidesSwitches =
        isTooFar && fabric_.all(NodeKind::Switch).empty() && subject_.node.isGuest != false;
    // A board of eight linked GPUs always has switches.
    const bool isBoard = fabric_.all(NodeKind::Gpu).size() >= 8 &&
                         std::ranges::count(plan_.pairUses, PathType::Nvl, &PairUse::type) > 0;
    finding.severity = !isTooFar || (hidesSwitches && (isBoard || subject_.node.isGuest == true))
                           ? Severity::Warning
                           : Severity::Note;
    if (hidesSwitches && finding.severity == Severity::Note) finding.note("{}", kCureForGuests);
    finding.advise(isTooFar && finding.severity == Severity::Warning ? kCureForGuests
                   : isTooFar ? fmt::format("NCCL_NET_GDR_LEVEL={} allows it; measure whether that is faster",
                                            nameOf(first.type))
                              : kCureForGpuDirect);
  }

  void checkIdleNics() {
    if (plan_.mode != SearchMode::Network) return;
    std::set<NodeId> used;
    for (const auto& use : plan_.netUses) used.insert(use.net);
    std::size_t offered = 0;
    double ofNics = 0;
    for (const auto& port : subject_.node.ports) {
      const auto net = subject_.netOf(port);
      if (!net || fabric_.nodes[*net].isRemoved || !carriesJobs(port.role)) continue;
      const auto& node = fabric_.nodes[*net];
      const auto* uplink = fabric_.uplinkOf(node.adapter());
      ++offered;
      ofNics +=
          std::min(node.links.front().bandwidth, uplink != nullptr ? uplink->bandwidth : kLocalBandwidth);
    }
    double ofGpus = 0;
    for (const auto gpu : fabric_.all(NodeKind::Gpu)) {
      double widest = 0;
      for (const auto& link : fabric_.nodes[gpu].links)
        widest = std::max(widest, link.kind != LinkKind::GpuLink ? link.bandwidth : 0);
      ofGpus += widest;
    }
    const double possible = std::min({ofNics, ofGpus, plan_.gpuBandwidth});
    if (2 * used.size() > offered || 2 * plan_.busBandwidth() >= possible) return;
    auto& finding = findings_.add(
        Rule::PlanNicsIdle, {},
        "the rings use {} of {}, and carry {} GB/s where the GPUs' and NICs' own links have {}", used.size(),
        counted(offered, "NIC"), formatNumber(plan_.busBandwidth()), formatNumber(possible));
    if (plan_.fit.mayMatchAnother) finding.severity = Severity::Note;
    if (bottlenecks_.empty()) return;
    const auto& first = bottlenecks_.front();
    finding.note("the bottleneck is {}", describe(first, plan_, release_))
        .on(idOf(first.device))
        .advise(cureFor(first));
  }

  std::string cureFor(const Bottleneck& bottleneck) const {
    const auto lacks = [&](NetUse::GpuDirect why) {
      return std::ranges::count(plan_.netUses, why, &NetUse::gpuDirect) > 0;
    };
    if (fabric_.all(NodeKind::Switch).empty() &&
        (lacks(NetUse::GpuDirect::BeyondLevel) || bottleneck.link.hop.kind == LinkKind::Sys))
      return kCureForGuests;
    if (lacks(NetUse::GpuDirect::NotOnNet) || lacks(NetUse::GpuDirect::NotOnGpu)) return kCureForGpuDirect;
    if (release_.settings.gpuDirectLevel < PathType::Pxb && lacks(NetUse::GpuDirect::BeyondLevel))
      return "raise NCCL_NET_GDR_LEVEL";
    if (release_.settings.disablesP2p) return "restore P2P";
    if (!findLinkShortfalls(subject_.node).empty()) return "repair the GPU links; see `topo check`";
    return "every ring passes that link: widen it, or run the job on GPUs that do not need it";
  }

  void checkGroups() {
    if (plan_.groups.size() < 2) return;
    std::vector<std::string> groups;
    for (const auto& group : plan_.groups) {
      std::vector<std::string> labels;
      labels.reserve(group.gpus.size());
      for (const auto gpu : group.gpus) labels.push_back(fabric_.labelOf(gpu));
      groups.push_back(fmt::format("{}", fmt::join(labels, "+")));
    }
    auto& finding = findings_.add(
        Rule::PlanSplit, {},
        "{} treats the GPUs as {} hosts, since the network is faster than the paths between them",
        release_.title, groups.size());
    finding.note("the groups are {}", listed(groups, 8));
    const auto isLinked = [](const PairUse& use) {
      return use.transport == Transport::Network && use.type <= PathType::Nvb;
    };
    const auto hasSwitchLinks = [&](const Device& each) {
      return tallyLinks(subject_.node, each).toSwitch > 0;
    };
    if (std::ranges::none_of(plan_.pairUses, isLinked) &&
        std::ranges::none_of(subject_.node.devices, hasSwitchLinks))
      finding.severity = Severity::Note;
    if (finding.severity != Severity::Note)
      finding.advise(release_.settings.disablesP2p ? "restore P2P"
                                                   : "repair the GPU links; see `topo check`");
  }

  const PlanSubject& subject_;
  const Plan& plan_;
  const Fabric& fabric_;
  const Release& release_;
  const std::vector<Bottleneck>& bottlenecks_;
  Findings findings_;
};

}  // namespace

std::vector<Finding> adviseOn(const PlanSubject& subject, const Plan& plan,
                              const std::vector<Bottleneck>& bottlenecks) {
  return Adviser(subject, plan, bottlenecks).run();
}

void addAdviceOn(const PlanSubject& subject, const Plan& alone, std::vector<Finding>& advice) {
  for (auto& finding : adviseOn(subject, alone, bottlenecksOf(alone))) {
    if (std::ranges::count(advice, finding.rule, &Finding::rule) > 0) continue;
    finding.sentence = Sentence("on one host, {}", finding.message());
    advice.push_back(std::move(finding));
  }
  std::ranges::stable_sort(advice, std::greater(), &Finding::severity);
}

}  // namespace topo
