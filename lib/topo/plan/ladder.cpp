#include "topo/plan/ladder.hpp"

#include <algorithm>

namespace topo {
namespace {

/// Its PCI link, or all its GPU links together.
double bandwidthOf(const Node& gpu, const Release& release) {
  double pci = 0;
  double gpuLinks = 0;
  for (const auto& link : gpu.links) {
    if (link.kind == LinkKind::Pci) pci = link.bandwidth;
    if (link.kind == LinkKind::GpuLink || (link.kind == LinkKind::C2c && !release.hasC2cPath))
      gpuLinks += link.bandwidth;
  }
  return std::max(pci, gpuLinks);
}

}  // namespace

Ladder::Ladder(const SearchSpace& space) : gpuCount(space.gpus.size()) {
  const auto& ladders = *std::ranges::find_if(
      space.rules().ladders, [&](const SpeedLadders& each) { return space.sm >= each.fromSm; });
  rungs = space.usesNetwork() ? ladders.withNetwork : ladders.withinHost;

  // The GPUs of the host's other groups count too.
  const auto gpus = space.fabric().all(NodeKind::Gpu);
  const auto& policy = space.policy;
  for (const auto gpu : gpus) {
    total = std::max(total, bandwidthOf(space.fabric().nodes[gpu], space.release()));
    for (const auto other : space.heedsNets() ? policy.nets() : gpus) {
      const auto& path = space.rules().measuresWidestAfterPolicy ? policy.path(gpu, other)
                                                                 : policy.paths().hardware(gpu, other);
      if (other != gpu) widest = std::max(widest, path.bandwidth);
    }
  }
  if (gpus.size() == 1 && !space.heedsNets()) widest = total = kLocalBandwidth;
}

std::size_t Ladder::firstRung(GraphPattern pattern, int leastChannels) const {
  // Of n GPUs in a chain, only n - 1 send.
  const auto gpus = static_cast<double>(gpuCount);
  const double room = pattern != GraphPattern::Ring && gpuCount > 1 ? total * gpus / (gpus - 1) : total;
  return rungAtMost(std::min(widest, room / leastChannels));
}

std::size_t Ladder::rungAtMost(double speed) const {
  std::size_t rung = 0;
  while (rung + 1 < rungs.size() && rungs[rung] > speed + kSameSpeed) ++rung;
  return rung;
}

}  // namespace topo
