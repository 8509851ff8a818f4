#include "topo/plan/models.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace topo {
namespace {

constexpr std::size_t kBoardGpus = 8;
constexpr std::size_t kMeshLinks = kBoardGpus * (kBoardGpus - 1);

/// How the GPUs are joined, as the matching sees it.
struct Wiring {
  std::size_t links = 0;  ///< each direction counts
  std::set<std::size_t> peerCounts;
  bool areSingle = true;

  void addGpu(const Node& gpu, const std::vector<double>& bandwidthsToPeers) {
    links += bandwidthsToPeers.size();
    peerCounts.insert(bandwidthsToPeers.size());
    for (const double bandwidth : bandwidthsToPeers)
      areSingle = areSingle && bandwidth == gpu.asGpu().linkRate;
  }
};

/// Only a link to a GPU whose `dev` is below the number of GPUs counts.
Wiring wiringOfLinks(const SearchSpace& space) {
  const auto& nodes = space.fabric().nodes;
  const auto isCounted = [&](const Node& node) {
    return node.kind == NodeKind::Gpu &&
           static_cast<std::size_t>(node.asGpu().dev.value_or(0)) < space.gpus.size();
  };
  Wiring wiring;
  for (const auto& gpu : space.gpus) {
    std::vector<double> bandwidths;
    for (const auto& link : nodes[gpu.node].links) {
      if (link.kind == LinkKind::GpuLink && isCounted(nodes[link.to])) bandwidths.push_back(link.bandwidth);
    }
    wiring.addGpu(nodes[gpu.node], bandwidths);
  }
  return wiring;
}

Wiring wiringOfPaths(const SearchSpace& space) {
  Wiring wiring;
  for (const auto& gpu : space.gpus) {
    std::vector<double> bandwidths;
    for (const auto& route : gpu.toGpus) {
      if (route.type == PathType::Nvl) bandwidths.push_back(route.bandwidth);
    }
    wiring.addGpu(space.fabric().nodes[gpu.node], bandwidths);
  }
  return wiring;
}

/// Two NUMA nodes of four GPUs, each GPU with a net of its own behind several switches.
bool hasMeshNets(const SearchSpace& space) {
  constexpr std::size_t kGpusOfANode = 4;
  const auto& nodes = space.fabric().nodes;
  std::map<NodeId, std::size_t> gpusByCpu;
  std::set<std::size_t> ownNets;
  for (const auto& gpu : space.gpus) {
    ++gpusByCpu[nodes[gpu.node].cpu];
    std::map<PathType, std::size_t> counts;
    for (std::size_t net = 0; net < gpu.toNets.size(); ++net) {
      auto type = gpu.toNets[net].type;
      if (type == PathType::Pix && space.rules().models->takesPixForPxb) type = PathType::Pxb;
      if (type == PathType::Pxb) ownNets.insert(net);
      const bool isNear = nodes[space.nets[net].node].cpu == nodes[gpu.node].cpu;
      ++counts[type != PathType::Pxn ? type : isNear ? PathType::Phb : PathType::Sys];
    }
    if (counts[PathType::Pxb] != 1 || counts[PathType::Phb] != kGpusOfANode - 1 ||
        counts[PathType::Sys] != kGpusOfANode)
      return false;
  }
  return ownNets.size() == kBoardGpus &&
         std::ranges::all_of(gpusByCpu, [](const auto& cpu) { return cpu.second == kGpusOfANode; });
}

ModelFit fitMesh(const SearchSpace& space) {
  constexpr int kChannelsAlone = 28;
  constexpr int kChannelsWithNets = 64;
  const auto nets = space.nets.size();
  if (nets == 0) return {BuiltInModel::Mesh, kChannelsAlone, kChannelsAlone};
  if (nets == kBoardGpus && hasMeshNets(space))
    return {BuiltInModel::Mesh, kChannelsWithNets, kChannelsWithNets};
  const bool lacksSomeNics = nets > kBoardGpus / 2 && nets < kBoardGpus;
  return {.miss = nets == kBoardGpus ? ModelFit::Miss::NicPlaces
                  : lacksSomeNics    ? ModelFit::Miss::Nic
                                     : ModelFit::Miss::None,
          .mayMatchAnother = nets == kBoardGpus / 2 || nets == 2 * kBoardGpus};
}

ModelFit fitBoard(const SearchSpace& space, const Wiring& wiring) {
  constexpr int kChordalPeers = 6;
  constexpr std::size_t kMostLostLinks = 6;
  if (wiringOfLinks(space).peerCounts == std::set<std::size_t>{kChordalPeers})
    return {BuiltInModel::Chordal, space.usesNetwork() ? static_cast<int>(space.nets.size()) : kChordalPeers,
            kChordalPeers};
  if (!wiring.areSingle) return {};
  if (wiring.links == kMeshLinks) return fitMesh(space);
  return {.miss =
              wiring.links >= kMeshLinks - kMostLostLinks ? ModelFit::Miss::GpuLink : ModelFit::Miss::None};
}

}  // namespace

ModelFit fitModels(const SearchSpace& space) {
  constexpr int kCappedChannels = 2;
  const auto& rules = space.rules().models;
  if (!rules || space.release().settings.disablesModels) return {};
  const auto wiring = rules->seesPathsAsWiring ? wiringOfPaths(space) : wiringOfLinks(space);
  const auto gpus = space.gpus.size();
  auto fit = gpus == kBoardGpus ? fitBoard(space, wiring) : ModelFit();
  if (fit.model || wiring.links == 0) return fit;
  if (!space.usesNetwork() && gpus > kBoardGpus / 2 && gpus <= kBoardGpus) fit.channelCap = kCappedChannels;
  const bool isBoardSize = gpus == kBoardGpus / 2 || gpus == kBoardGpus || gpus == 2 * kBoardGpus;
  fit.mayMatchAnother =
      fit.mayMatchAnother || (isBoardSize && space.fabric().nodes.front().asCpu().isRomeClass);
  return fit;
}

}  // namespace topo
