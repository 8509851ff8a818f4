// Devices that differ from others of their model and place.
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/measures.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"

namespace topo {
namespace {

/// One of several that should have the same value.
struct PeerValue {
  std::string name;
  std::optional<BusId> id;
  std::string value;
};

std::map<std::string_view, int> countValues(const std::vector<PeerValue>& peers) {
  std::map<std::string_view, int> counts;
  for (const auto& peer : peers) ++counts[peer.value];
  return counts;
}

/// It takes a name, its value and the usual one.
using Wording = fmt::format_string<const std::string&, const std::string&, const std::string&>;

/// Reports those whose value is not the commonest.
void reportOddOnes(const Checkup& checkup, DifferenceKind kind, const std::vector<PeerValue>& peers,
                   Wording wording) {
  if (checkup.options.ignoredKinds.contains(kind)) return;
  const auto counts = countValues(peers);
  const auto count = [&](const PeerValue& one) { return counts.at(one.value); };
  const auto& usual = std::ranges::max_element(peers, {}, count)->value;
  for (const auto& odd : peers) {
    if (odd.value != usual)
      checkup.report(Rule::UnlikePeers, wording, odd.name, odd.value, usual).on(odd.id).about(kind);
  }
}

void compareDevices(const Checkup& checkup, DifferenceKind kind, Wording wording, const auto& valueOf) {
  std::map<PeerGroup, std::vector<PeerValue>> groups;
  for (const auto& device : checkup.node.devices) {
    const std::optional<std::string> value =
        device.isPhysical() && checkup.scope.covers(device) ? valueOf(device) : std::nullopt;
    if (value)
      groups[peerGroupOf(checkup.node, device)].push_back(
          {describe(checkup.node, device), device.id, *value});
  }
  for (const auto& [group, peers] : groups) reportOddOnes(checkup, kind, peers, wording);
}

/// A GPU has no more of anything than its model gives it, so there the most is the usual.
void compareAmounts(const Checkup& checkup, DifferenceKind kind, const Measure& measure,
                    const auto& amountOf) {
  if (checkup.options.ignoredKinds.contains(kind)) return;
  const auto& node = checkup.node;
  const auto groupOf = [&](const Device& gpu) {
    return std::tuple(peerGroupOf(node, gpu), gpu.computeMode, gpu.functionCount);
  };
  std::map<decltype(groupOf(Device{})), std::int64_t> most;
  std::vector<const Device*> known;
  for (const auto& gpu : node.devices) {
    // Without ids, a file's GPUs may be of different models.
    if (!gpu.accelerator || !gpu.ids.device || !amountOf(gpu)) continue;
    known.push_back(&gpu);
    most[groupOf(gpu)] = std::max(most[groupOf(gpu)], *amountOf(gpu));
  }
  for (const auto* gpu : known) {
    const auto usual = most.at(groupOf(*gpu));
    if (!differBy(measure, usual, *amountOf(*gpu))) continue;
    checkup
        .report(Rule::UnlikePeers, "{} has {} {} where its peers have {}", describe(node, *gpu),
                amountText(measure, *amountOf(*gpu)),
                measure.unit == Measure::Unit::Bytes ? "of memory" : "compute units",
                amountText(measure, usual))
        .on(gpu->id)
        .about(kind);
  }
}

/// A node may have two networks by design, so only a single port among several counts.
void compareLinkLayers(const Checkup& checkup) {
  const auto& node = checkup.node;
  std::map<PortPeerGroup, std::vector<PeerValue>> groups;
  for (const auto& port : node.ports) {
    if (port.linkLayer && port.device && carriesJobs(port.role))
      groups[peerGroupOf(node, port)].push_back({describe(node, port), node.busIdOf(port), *port.linkLayer});
  }
  for (const auto& [group, peers] : groups) {
    if (peers.size() >= 3 &&
        std::ranges::any_of(countValues(peers), [](const auto& count) { return count.second == 1; }))
      reportOddOnes(checkup, DifferenceKind::LinkLayer, peers, "{} is {} where its peers are {}");
  }
}

/// A slow link shows at both of its ends, so there the fastest is the usual.
void compareLinkRates(const Checkup& checkup) {
  const auto& node = checkup.node;
  std::map<std::pair<std::optional<std::uint32_t>, LinkTechnology>, std::int64_t> fastest;
  const auto forEachRatedLink = [&](const auto& visit) {
    for (const auto& gpu : node.devices) {
      if (!gpu.accelerator || !gpu.isPhysical()) continue;
      for (const auto& link : gpu.accelerator->links) {
        if (link.megabytes) visit(gpu, link, fastest[{gpu.ids.device, link.technology}]);
      }
    }
  };
  forEachRatedLink([](const Device& /*gpu*/, const PeerLink& link, std::int64_t& usual) {
    usual = std::max(usual, *link.megabytes);
  });
  std::set<std::pair<std::size_t, std::size_t>> reported;
  forEachRatedLink([&](const Device& gpu, const PeerLink& link, std::int64_t usual) {
    if (link.megabytes >= usual ||
        !reported.insert(std::minmax({gpu.index, link.peer.value_or(gpu.index)})).second)
      return;
    checkup
        .report(Rule::UnlikePeers, "the {} link of {} to {} carries {} GB/s where its peers carry {}",
                nameOf(link.technology), describe(node, gpu),
                link.peer ? describe(node, node.devices[*link.peer]) : "its CPU",
                formatNumber(static_cast<double>(*link.megabytes) / 1000),
                formatNumber(static_cast<double>(usual) / 1000))
        .on(gpu.id)
        .about(DifferenceKind::LinkRate);
  });
}

}  // namespace

void checkPeersAreAlike(const Checkup& checkup) {
  using enum DifferenceKind;
  compareDevices(checkup, Firmware, "{} has firmware {} where its peers have {}",
                 [](const Device& device) { return device.firmware; });
  compareDevices(checkup, Mode, "{} is in mode {} where its peers are in {}",
                 [&](const Device& device) { return checkup.node.computeModeOf(device); });
  compareDevices(checkup, Mode, "{} is in memory mode {} where its peers are in {}",
                 [](const Device& device) { return device.memoryMode; });
  compareDevices(checkup, P2p, "{} has {} where its peers have {}",
                 [](const Device& device) -> std::optional<std::string> {
                   if (!device.showsLinks() || !device.accelerator->supportsP2p) return std::nullopt;
                   return *device.accelerator->supportsP2p ? "peer-to-peer support"
                                                           : "no peer-to-peer support";
                 });
  compareAmounts(checkup, GpuModel, {}, [](const Device& gpu) { return gpu.accelerator->computeUnits; });
  compareAmounts(checkup, GpuMemory, infoOf(GpuMemory).measure, [](const Device& gpu) { return gpu.memory; });
  compareLinkLayers(checkup);
  if (!checkup.options.ignoredKinds.contains(LinkRate)) compareLinkRates(checkup);
}

void checkDomainsAreAlike(const Checkup& checkup) {
  compareDevices(
      checkup, DifferenceKind::NvlinkDomain, "{} is in NVLink clique {} where its peers are in {}",
      [](const Device& device) { return device.accelerator ? device.accelerator->clique : std::nullopt; });
}

}  // namespace topo
