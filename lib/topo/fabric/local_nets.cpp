#include "topo/fabric/local_nets.hpp"

#include <algorithm>
#include <set>

namespace topo {
namespace {

/// The first CPU that is exactly two hops away.
std::optional<NodeId> cpuAtTwoHops(const Paths& paths, NodeId from) {
  for (const auto cpu : paths.fabric().all(NodeKind::Cpu)) {
    if (paths.hardware(from, cpu).hops == 2) return cpu;
  }
  return std::nullopt;
}

/// On a Rome-class CPU, devices on one die may use GPUDirect through it.
PathType gpuDirectLevelFor(const Paths& paths, NodeId gpu, NodeId net) {
  const auto& nodes = paths.fabric().nodes;
  const auto dieOf = [](const Node& device) { return BusId::fromNumber(device.address).bus >> 4U; };
  const bool sharesDie = nodes.front().asCpu().isRomeClass &&
                         dieOf(nodes[gpu]) == dieOf(nodes[nodes[net].adapter()]) &&
                         cpuAtTwoHops(paths, gpu) && cpuAtTwoHops(paths, gpu) == cpuAtTwoHops(paths, net);
  return sharesDie ? PathType::Phb : paths.release().settings.gpuDirectLevel;
}

}  // namespace

bool areAllLinked(const Policy& policy) {
  constexpr int kMostLinks = 5;
  for (const auto start : policy.gpus()) {
    std::set<NodeId> reached{start};
    for (int links = 0; links < kMostLinks && reached.size() < policy.gpus().size(); ++links) {
      for (const auto from : std::set(reached)) {
        for (const auto to : policy.gpus()) {
          if (policy.path(from, to).type == PathType::Nvl) reached.insert(to);
        }
      }
    }
    if (reached.size() < policy.gpus().size()) return false;
  }
  return true;
}

bool keepsNetsWithinHost(const Paths& paths) {
  const auto& settings = paths.release().settings;
  if (settings.keepsNetsWithinHost) return true;
  const auto& fabric = paths.fabric();
  Policy firstRun(paths, {fabric.all(NodeKind::Gpu), fabric.all(NodeKind::Net), 1});
  if (!settings.readsByGpuDirect || areAllLinked(firstRun)) return false;
  firstRun.narrowWithStalePaths(Participants::in(fabric).nets);
  return std::ranges::all_of(firstRun.gpus(), [&](NodeId gpu) {
    const auto nets = firstRun.preferredNets(gpu);
    return !nets.empty() &&
           firstRun.hasGpuDirect(gpu, nets.front(), gpuDirectLevelFor(paths, gpu, nets.front()));
  });
}

}  // namespace topo
