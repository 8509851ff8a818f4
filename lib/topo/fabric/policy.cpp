// The rewrites that follow path computation, as they are with no environment variable set.

#include <algorithm>

#include "topo/fabric/paths.hpp"

namespace topo {

Path Paths::afterPolicy(NodeId gpu, NodeId to) const {
  const auto& nodes = fabric_.nodes;
  if (nodes[gpu].kind != NodeKind::Gpu || hardware(gpu, to).type == PathType::Dis) return hardware(gpu, to);
  if (nodes[to].kind != NodeKind::Net) return betweenGpus(gpu, to);

  const auto path = withC2c(gpu, to);
  if (release_.usesPxn) {
    for (const auto peer : gpusNearest(to)) {
      const auto toPeer = hardware(gpu, peer);
      const auto onward = withC2c(peer, to);
      const bool isLinked =
          peer != gpu && toPeer.type <= PathType::Nvl && nodes[peer].host == nodes[gpu].host;
      if (isLinked && hasGpuDirect(peer, to) &&
          (onward.bandwidth > path.bandwidth || path.type > PathType::Pxn)) {
        return {.type = PathType::Pxn,
                .bandwidth = std::min(toPeer.bandwidth, onward.bandwidth),
                .hops = toPeer.hops + onward.hops,
                .via = peer};
      }
    }
  }
  return path.type < PathType::Phb && !hasGpuDirect(gpu, to) ? through(gpu, nodes[gpu].cpu, to) : path;
}

Path Paths::through(NodeId from, NodeId via, NodeId to) const {
  const auto& first = hardware(from, via);
  const auto& second = hardware(via, to);
  return {.type = std::max(first.type, second.type),
          .bandwidth = std::min(first.bandwidth, second.bandwidth),
          .hops = first.hops + second.hops,
          .via = via};
}

Path Paths::betweenGpus(NodeId from, NodeId to) const {
  const auto& path = hardware(from, to);
  if (path.type <= PathType::Pxb) return path;
  const auto& nodes = fabric_.nodes;
  const auto make = nodes.front().asCpu().make;
  const bool crossesCpus = release_.p2pCrossesCpus
                               ? make != CpuMake::Intel && make != CpuMake::Arm && make != CpuMake::Zhaoxin
                               : make == CpuMake::Amd && gpuCount_ <= 2;
  return crossesCpus ? path : through(from, nodes[to].cpu, to);
}

Path Paths::withC2c(NodeId gpu, NodeId net) const {
  auto path = hardware(gpu, net);
  const auto cpu = fabric_.nodes[gpu].cpu;
  if (!release_.hasP2cPath || path.type != PathType::Phb || hardware(gpu, cpu).type != PathType::C2c)
    return path;
  const auto nets = fabric_.all(NodeKind::Net);
  const bool isBest = std::none_of(nets.begin(), nets.end(),
                                   [&](NodeId other) { return hardware(gpu, other).isNearerThan(path); });
  if (isBest && hardware(cpu, net).type == PathType::Phb) path.type = PathType::P2c;
  return path;
}

bool Paths::hasGpuDirect(NodeId gpu, NodeId net) const {
  const auto& nodes = fabric_.nodes;
  return nodes[gpu].asGpu().gpuDirect && nodes[net].asNet().gpuDirect &&
         withC2c(gpu, net).type <= PathType::P2c;
}

const std::vector<NodeId>& Paths::gpusNearest(NodeId net) const {
  auto [entry, isNew] = gpusNearest_.try_emplace(net);
  auto& nearest = entry->second;
  if (!isNew) return nearest;
  // Judging by the graphs that NCCL finds, a net's local GPU is the one with the widest path to it.
  const auto widthFirst = [](const Path& path) { return std::pair(-path.bandwidth, path.type); };
  Path best;
  for (const auto gpu : fabric_.all(NodeKind::Gpu)) {
    const auto path = withC2c(gpu, net);
    if (widthFirst(path) < widthFirst(best)) {
      best = path;
      nearest.clear();
    }
    if (widthFirst(path) == widthFirst(best)) nearest.push_back(gpu);
  }
  return nearest;
}

}  // namespace topo
