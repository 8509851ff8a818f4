#include "topo/plan/premises.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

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

/// A rack-scale system shows as GPUs that have both an NVSwitch and a chip-to-chip link.
bool mayLinkAcrossHosts(const PlanSubject& subject) {
  const auto hasClique = [](const Device& device) {
    return device.accelerator && device.accelerator->clique;
  };
  const auto hasC2c = [](const Node& gpu) {
    return std::ranges::count(gpu.links, LinkKind::C2c, &Link::kind) > 0;
  };
  return std::ranges::any_of(subject.node.devices, hasClique) ||
         (!subject.fabric.all(NodeKind::GpuSwitch).empty() && anyNode(subject.fabric, NodeKind::Gpu, hasC2c));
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
  if (gpus.size() > kMostSlots)
    throw Error("a plan takes at most {} GPUs, and there are {}; choose some with --gpus", kMostSlots,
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

std::vector<std::string> doubtsAbout(const PlanSubject& subject, const Plan& plan) {
  auto doubts = subject.doubts;
  const auto& release = subject.release;
  const auto& settings = release.settings;
  const bool usesNetwork = plan.mode == SearchMode::Network;
  const auto doubtIf = [&](bool holds, std::string reason) {
    if (holds) doubts.push_back(std::move(reason));
  };
  doubtIf(!release.search.wasRecorded,
          fmt::format("the search of {} is not known in every detail", release.title));
  doubtIf(plan.fit.mayMatchAnother,
          fmt::format("one of the built-in models of {} may match this node, and their rules are not known",
                      release.title));
  doubtIf(plan.hosts > 1 && mayLinkAcrossHosts(subject),
          "NVLink may join the hosts, and only the NICs are planned");
  doubtIf(usesNetwork && release.search.heedsRailsAndPlanes &&
              anyNode(plan.fabric, NodeKind::Net,
                      [](const Node& net) { return net.asNet().rail || net.asNet().plane; }),
          "the rules for rails and planes have not been compared with the library's answers");
  doubtIf(
      anyNode(plan.fabric, NodeKind::Cpu, [](const Node& cpu) { return cpu.asCpu().make == CpuMake::Power; }),
      "the rules for POWER have not been compared with the library's answers");
  doubtIf(usesNetwork && settings.mergeLevel == Settings::MergeLevel::Wider,
          "NCCL_NET_MERGE_LEVEL beyond PORT is planned as PORT");
  doubtIf(settings.mostChannels && plan.jobChannels < plan.sharedChannels,
          "NCCL_MAX_NCHANNELS leaves some rings unused, which the library's estimate ignores");
  doubtIf(usesNetwork && settings.hasNetPolicy, "NCCL_NETDEVS_POLICY is not modelled");
  doubtIf(settings.namesOwnChannels && release.search.hasBuiltInModels,
          "NCCL_RINGS or RCCL_TREES replaces these channels");
  return doubts;
}

}  // namespace topo
