#include "topo/plan/advice.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/inventory/boards.hpp"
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
    checkStop();
    checkChannelCap();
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

  void checkStop() {
    using enum Plan::Stop::Kind;
    if (!plan_.stop) return;
    const auto& [kind, device] = *plan_.stop;
    const auto label = device ? fabric_.labelOf(*device) : "";
    const auto report = [&, id = device ? idOf(*device) : std::nullopt](const std::string& cause,
                                                                        const char* cure) {
      findings_.add(Rule::PlanAborts, {}, "{} stops: {}", release_.title, cause).on(id).advise(cure);
    };
    switch (kind) {
      case AbsentRelay:
        return report(fmt::format("an NVLink path runs through {}, which it has put in another group", label),
                      "set NCCL_NET_DISABLE_INTRA=1");
      case UnswitchedGpu:
        return report(fmt::format("it finds no path from {} to the NVSwitch", label),
                      "repair its links, or set NCCL_NVLS_ENABLE=0");
      case AbsentNet:
        return report("a graph falls back to net 0, which no net is after fusion, so its first use fails",
                      "use NCCL 2.29 or later");
      case UnfusedPorts:
        return report("NCCL_IB_MERGE_NICS=0 is set, and an adapter has several ports",
                      "set NCCL_NET_MERGE_LEVEL=LOC in its place");
      case MisnumberedMesh:
        return report("its built-in trees need the GPUs to have dev 0 to 7",
                      "remove dev from the file, or set RCCL_DISABLE_RAIL_TREES=1");
      case UnknownChoice:
        return report("NCCL_ALGO or NCCL_PROTO has a word that it does not know", "correct the setting");
      case NoWayLeft:
        return report("NCCL_ALGO and NCCL_PROTO leave this job no way to do an all-reduce",
                      "allow Ring and Simple");
    }
  }

  void checkChannelCap() {
    const int channels = plan_.job.channels;
    if (channels >= plan_.wantedChannels || plan_.isLoneGpu()) return;
    const auto cap = release_.settings.channelCap().value();
    const int unused = plan_.sharedChannels - channels;
    auto& finding = findings_.add(
        Rule::PlanCapped, {}, "{}={} cuts the job from {} to {}{}", cap.variable, cap.channels,
        counted(plan_.wantedChannels, "channel"), channels,
        unused > 0 ? fmt::format(", and leaves {} of its {} rings unused", unused, plan_.sharedChannels)
                   : "");
    finding.advise("unset it, unless the job needs the GPUs' cores more than their links");
    if (unused <= 0)
      finding.note("every ring keeps a channel, but one alone may not fill it").severity = Severity::Note;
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
    if (fallen->kind == GraphKind::Tree)
      finding.note("the ring {} then make do with one channel too",
                   release_.search.treeLimitsRings ? "must" : "may");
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
    const double possible = planJob(uncapped, plan_.hosts, PlanDepth::Bandwidth).allReduce;
    if (possible <= plan_.allReduce) return;
    auto& finding = findings_.add(
        Rule::PlanCapped, {}, "{} stops at {}, since {}", release_.title, counted(plan_.rings(), "channel"),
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
    if (!isTooFar && sharesMemoryWithCpu()) {
      finding.note("this GPU shares the CPU's memory, and has no GPUDirect by design").severity =
          Severity::Note;
      return;
    }
    if (!isTooFar) return void(finding.advise(kCureForGpuDirect));

    // A board of eight linked GPUs always has switches.
    const bool isBoard = subject_.fabric.all(NodeKind::Gpu).size() >= 8 &&
                         std::ranges::count(plan_.pairUses, PathType::Nvl, &PairUse::type) > 0;
    if (mayHideSwitches() && (isBoard || subject_.node.isGuest == true))
      return void(finding.advise(kCureForGuests));
    finding.severity = Severity::Note;
    if (mayHideSwitches()) finding.note("{}", kCureForGuests);
    finding.advise(
        fmt::format("NCCL_NET_GDR_LEVEL={} allows it; measure whether that is faster", nameOf(first.type)));
  }

  /// Where C2C joins the GPUs to the CPU, there are no switches to hide.
  bool mayHideSwitches() const {
    return fabric_.all(NodeKind::Switch).empty() && subject_.node.isGuest != false && !hasC2c(subject_.node);
  }

  /// As on a GB10.
  bool sharesMemoryWithCpu() const {
    return hasC2c(subject_.node) && std::ranges::all_of(plan_.netUses, [](const NetUse& use) {
             return use.gpuDirect == NetUse::GpuDirect::NotOnGpu;
           });
  }

  void checkIdleNics() {
    if (plan_.mode != SearchMode::Network || plan_.hostsInDomain > 1) return;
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
    // The cure for that is the missing NICs, and not a wider link.
    if (bottlenecks_.empty() || plan_.fit.miss == ModelFit::Miss::Nic) return;
    const auto& first = bottlenecks_.front();
    finding.note("the bottleneck is {}", describe(first, plan_, release_))
        .on(idOf(first.device))
        .advise(cureFor(first));
  }

  std::string cureFor(const Bottleneck& bottleneck) const {
    const auto lacks = [&](NetUse::GpuDirect why) {
      return std::ranges::count(plan_.netUses, why, &NetUse::gpuDirect) > 0;
    };
    if (mayHideSwitches() &&
        (lacks(NetUse::GpuDirect::BeyondLevel) || bottleneck.link.hop.kind == LinkKind::Sys))
      return kCureForGuests;
    if ((lacks(NetUse::GpuDirect::NotOnNet) || lacks(NetUse::GpuDirect::NotOnGpu)) && !sharesMemoryWithCpu())
      return kCureForGpuDirect;
    if (release_.settings.gpuDirectLevel < PathType::Pxb && lacks(NetUse::GpuDirect::BeyondLevel))
      return "raise NCCL_NET_GDR_LEVEL";
    if (release_.settings.disablesP2p) return "restore P2P";
    if (!findLinkShortfalls(subject_.node).empty()) return "repair the GPU links; see `topo check`";
    return "every ring passes that link: widen it, or run the job on GPUs that do not need it";
  }

  void checkGroups() {
    const bool hasSwitchedDomain = plan_.groups.size() > 1 && !fabric_.all(NodeKind::GpuSwitch).empty();
    if (std::ssize(plan_.groups) <= plan_.hostsInDomain && !hasSwitchedDomain) return;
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
