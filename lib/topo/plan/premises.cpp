#include "topo/plan/premises.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/loader/reading.hpp"

namespace topo {
namespace {

bool anyNode(const Fabric& fabric, NodeKind kind, const auto& fits) {
  return std::ranges::any_of(
      fabric.nodes, [&](const Node& node) { return node.kind == kind && !node.isRemoved && fits(node); });
}

bool statesModel(const Device& gpu) {
  return gpu.accelerator &&
         (gpu.accelerator->capability || gpu.accelerator->architecture || gpu.accelerator->computeUnits);
}

/// A rack-scale system shows as GPUs that have both an NVSwitch and a chip-to-chip link. A machine's driver
/// would have named their clique.
bool mayLinkAcrossHosts(const PlanSubject& subject) {
  const auto showsFabric = [](const Device& each) {
    return each.accelerator && each.accelerator->fabric.condition();
  };
  return !subject.domainSize && subject.release.settings.enablesNvlinkBetweenHosts && hasC2c(subject.node) &&
         !subject.fabric.all(NodeKind::GpuSwitch).empty() &&
         std::ranges::none_of(subject.node.devices, showsFabric);
}

/// A release that is older than the GPUs takes their links for much slower ones.
bool predatesGpus(const Release& release, const Fabric& fabric) {
  constexpr double kSameRate = 0.9;
  return anyNode(fabric, NodeKind::Gpu, [&](const Node& node) {
    const auto& gpu = node.asGpu();
    const double real = gpuLinkRateOf(newestRelease(release.library), gpu.architecture, gpu.sm.value_or(0));
    return gpu.linkRate > 0 && gpu.linkRate < kSameRate * real;
  });
}

/// RCCL's answers come from commits of its development branch. These rules of theirs decide the plan, and are
/// the likeliest to differ in a shipped build.
std::vector<std::string> lateRulesThatDecide(const Plan& plan, const Policy& whole) {
  const auto& release = whole.paths().release();
  const auto& settings = release.settings;
  std::vector<std::string> rules;
  const auto isRelayed = [&](NodeId gpu) {
    return std::ranges::any_of(whole.nets(),
                               [&](NodeId net) { return whole.path(gpu, net).type == PathType::Pxn; });
  };
  const bool usesNetwork = plan.mode == SearchMode::Network;
  if (release.search.models && usesNetwork && !settings.disablesPxn &&
      std::ranges::any_of(whole.gpus(), isRelayed))
    rules.emplace_back("PXN turns itself on for a job of this size");
  const auto wantedLevel = settings.disablesP2p ? PathType::Loc : settings.p2pLevel;
  if (wantedLevel && wantedLevel != whole.p2pLevel())
    rules.emplace_back("no setting changes the P2P level on this CPU");
  if (release.search.fusion.cameLate && usesNetwork &&
      anyNode(plan.fabric, NodeKind::Net, [](const Node& net) { return !net.asNet().absorbed.empty(); }))
    rules.emplace_back("the ports of an adapter are fused");
  if (release.search.models && release.search.models->overrunsBeyondEightGpus && !settings.disablesModels &&
      whole.gpus().size() > 8)
    rules.emplace_back("with more than eight GPUs, the matching of built-in models overruns its memory");
  return rules;
}

}  // namespace

void requireGpus(const PlanSubject& subject) {
  const auto& node = subject.node;
  const auto gpus = subject.fabric.all(NodeKind::Gpu);
  const bool isMachine = node.source == Inventory::Source::Machine;
  if (!isMachine && !subject.mergedLayout && node.isTemplate())
    throw Error(
        "a template has no GPU links, GPU models or NIC speeds, and a plan needs them; give --against NODE, "
        "a machine that uses it");
  if (gpus.empty()) {
    const bool hasSome = std::ranges::any_of(
        node.devices, [](const Device& each) { return each.kind == DeviceKind::Gpu && !each.isDescribed(); });
    throw Error("{}", hasSome ? "no driver has described its GPUs, so their links are unknown; plan on the "
                                "node itself, or from a snapshot taken there"
                              : "there is no GPU to plan for");
  }
  if (gpus.size() > kMostGpusOfSearch)
    throw Error("a plan takes at most {} GPUs, and there are {}; choose some with --gpus", kMostGpusOfSearch,
                gpus.size());
  std::vector<std::string> undescribed;
  for (const auto gpu : gpus) {
    const auto* device = subject.deviceOf(gpu);
    if (!smOf(subject.fabric.nodes[gpu], subject.release) || (device != nullptr && !statesModel(*device)))
      undescribed.push_back(subject.fabric.labelOf(gpu));
    const auto technology = device != nullptr ? tallyLinks(node, *device).technology : std::nullopt;
    if (technology && (technology == LinkTechnology::Xgmi) != (subject.release.gpuLink == Tag::Xgmi))
      throw Error("{} does not drive GPUs with {}; name their own library with --for", subject.release.title,
                  nameOf(*technology));
  }
  if (!undescribed.empty())
    throw Error("the architecture of {} is unknown, and with it what GPU links carry; {}",
                listed(undescribed),
                isMachine || subject.mergedLayout || node.guessesLinks
                    ? "plan on the node itself, or from a snapshot taken there"
                    : "give --against NODE, a machine that uses this file");
}

void requireNets(const PlanSubject& subject, const Policy& whole) {
  const auto& fabric = whole.paths().fabric();
  if (whole.nets().empty())
    throw Error("a job across hosts has no NIC{}; --nodes 1 plans one host",
                subject.node.hidesNics() ? " that is visible here" : "");
  std::vector<std::string> unknown;
  for (const auto net : whole.nets()) {
    if (!fabric.nodes[net].asNet().isSpeedKnown) unknown.push_back(fabric.labelOf(net));
  }
  if (!unknown.empty())
    throw Error("the speed of {} is left to detection; give --against NODE, or state it as in --set {}=400G",
                listed(unknown), split(unknown.front(), "+").front());
}

std::vector<std::string> doubtsAbout(const PlanSubject& subject, const Plan& plan, const Policy& whole) {
  auto doubts = subject.doubts;
  const auto& release = subject.release;
  const auto& settings = release.settings;
  const bool usesNetwork = plan.mode == SearchMode::Network;
  const auto doubtIf = [&](bool holds, std::string reason) {
    if (holds) doubts.push_back(std::move(reason));
  };
  doubtIf(
      release.standing != Standing::Run,
      fmt::format("{} is none of the releases whose own answers topo has been compared with", release.title));
  doubtIf(predatesGpus(release, plan.fabric),
          fmt::format("these GPUs are newer than {}, which underrates their links; name the release that you "
                      "run with --for",
                      release.title));
  for (const auto& rule : lateRulesThatDecide(plan, whole))
    doubts.push_back(
        fmt::format("{}; that is known from a development build of {}, and a shipped one may differ", rule,
                    release.title));
  doubtIf(plan.fit.mayMatchAnother,
          fmt::format("one of the built-in models of {} may match this node, and their rules are not known",
                      release.title));
  doubtIf(plan.hosts > 1 && mayLinkAcrossHosts(subject),
          "NVLink may join the hosts, and only the NICs are planned; --domain says how many it joins");
  doubtIf(usesNetwork && release.search.heedsRailsAndPlanes && !release.search.takesPortsForPlanes &&
              anyNode(plan.fabric, NodeKind::Net,
                      [](const Node& net) { return net.asNet().rail || net.asNet().plane; }),
          "the rules for rails and planes have not been compared with the library's answers");
  doubtIf(
      anyNode(plan.fabric, NodeKind::Cpu, [](const Node& cpu) { return cpu.asCpu().make == CpuMake::Power; }),
      "the rules for POWER have not been compared with the library's answers");
  doubtIf(usesNetwork && settings.mergeLevel == Settings::MergeLevel::Wider,
          "NCCL_NET_MERGE_LEVEL beyond PORT is planned as PORT");
  if (plan.job.channels < plan.wantedChannels)
    doubts.push_back(
        fmt::format("{} leaves {} of {} channels, and the library's model does not tell what fewer can carry",
                    settings.channelCap().value().variable, plan.job.channels, plan.wantedChannels));
  doubtIf(release.tuning.isKnown() && settings.algorithms && settings.algorithms->empty(),
          "NCCL_ALGO allows none of the algorithms that are modelled; CollNet may work where SHARP does");
  doubtIf(settings.forbidsPlannedWay,
          fmt::format("NCCL_ALGO or NCCL_PROTO rules out the rings, which are all that is modelled of {}",
                      release.title));
  doubtIf(usesNetwork && settings.hasNetPolicy, "NCCL_NETDEVS_POLICY is not modelled");
  doubtIf(settings.namesOwnChannels && release.search.models,
          "NCCL_RINGS or RCCL_TREES replaces these channels");
  return doubts;
}

std::vector<std::string> assumptionsOf(const PlanSubject& subject, const Plan& plan) {
  std::vector<std::string> assumptions;
  if (subject.isDomainSizeAssumed && plan.hostsInDomain > 1)
    assumptions.push_back(
        fmt::format("NVLink joins up to {} such hosts, and the job fills one domain before the next; "
                    "--domain changes that",
                    subject.domainSize.value()));
  if (const int rest = plan.hosts % plan.hostsInDomain; rest > 0)
    assumptions.push_back(
        fmt::format("the last domain has only {}, whose NICs set the pace", counted(rest, "host")));
  const auto& node = subject.node;
  const auto hasLinks = [](const Device& each) {
    return each.accelerator && !each.accelerator->links.empty();
  };
  if (node.source == Inventory::Source::File && !subject.mergedLayout && !node.isLibrarysDump() &&
      subject.fabric.all(NodeKind::Gpu).size() > 1 && std::ranges::none_of(node.devices, hasLinks))
    assumptions.emplace_back(
        "only PCIe joins the GPUs, since the file lists no other link; --against NODE adds those of a "
        "machine");
  const auto isTakenOnTrust = [&](const NetUse& use) {
    const auto port = subject.portOfNet.find(subject.originalOf(use.net));
    const bool isStated = port != subject.portOfNet.end() && node.ports[port->second].gpuDirect;
    return use.gpuDirect == NetUse::GpuDirect::Yes && !isStated && !node.peerMemory;
  };
  if (std::ranges::any_of(plan.netUses, isTakenOnTrust))
    assumptions.emplace_back(
        "GPUDirect works, on which the file is silent; a plan on the node itself, or from its inventory, "
        "tells");
  return assumptions;
}

}  // namespace topo
