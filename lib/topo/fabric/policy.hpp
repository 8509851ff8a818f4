#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "topo/fabric/paths.hpp"

namespace topo {

/// The GPUs and nets that take part in a job, or in a part of one that searches on its own. Both are in the
/// library's order.
struct Participants {
  std::vector<NodeId> gpus;
  std::vector<NodeId> nets;
  int hosts = 2;  ///< of the whole job, on which PXN may depend

  /// All of a fabric's, less the nets that the release drops.
  static Participants in(const Fabric& fabric);
};

/// How two GPUs of one host exchange data.
enum class Transport : std::uint8_t { P2p, HostMemory, Network };

/// The paths between GPUs and nets after a release has rewritten them for P2P, C2C, PXN and GPUDirect, under
/// its settings.
class Policy {
 public:
  /// `paths` must outlive it.
  explicit Policy(const Paths& paths) : Policy(paths, Participants::in(paths.fabric())) {}
  Policy(const Paths& paths, Participants participants);

  /// The hardware path, where no rule has touched it.
  const Path& path(NodeId from, NodeId to) const;
  const Paths& paths() const { return paths_; }
  const std::vector<NodeId>& gpus() const { return gpus_; }
  const std::vector<NodeId>& nets() const { return nets_; }

  /// The worst type of path over which GPUs use P2P.
  PathType p2pLevel() const;
  Transport transportBetween(NodeId from, NodeId to) const;
  bool hasGpuDirect(NodeId gpu, NodeId net) const {
    return hasGpuDirect(gpu, net, release_.settings.gpuDirectLevel);
  }
  bool hasGpuDirect(NodeId gpu, NodeId net, PathType level) const;

  /// A GPU's nets, or a net's GPUs, with the greatest bandwidth and then the best type.
  const std::vector<NodeId>& nearestTo(NodeId from) const;
  /// The share of its nearest nets that a GPU takes, so that GPUs which are equally near spread over them.
  std::vector<NodeId> preferredNets(NodeId gpu) const;
  /// Of a net's nearest GPUs, the one that lists it earliest among its preferred nets.
  std::optional<NodeId> ownerOf(NodeId net) const;

  /// Leaves only these nets without moving the paths to them, as RCCL does for a moment: each gets the paths
  /// of the net that had its place.
  void narrowWithStalePaths(std::vector<NodeId> nets);

 private:
  struct Nearest {
    std::pair<double, PathType> distance{};
    std::vector<NodeId> nodes{};  ///< in the library's order
  };
  /// A run of a GPU's nearest nets, which goes on from the first after the last.
  struct Share {
    std::size_t start = 0;
    std::size_t count = 0;
  };

  bool isPxnOnByDefault(int hosts) const;
  std::pair<double, PathType> distanceOf(const Path& path) const;
  std::size_t placeFor(NodeId node, const std::vector<NodeId>& nodes) const;
  Share shareOf(NodeId gpu) const;
  void detourGpuPairs();
  void preferFasterNets();
  void promoteNetsBehindC2c();
  void relayThroughOwner(NodeId gpu, NodeId net, NodeId owner);
  /// Returns whether it has changed the path.
  bool detourWithoutGpuDirect(NodeId gpu, NodeId net);

  Path throughHome(NodeId from, NodeId gpu, NodeId to) const;

  /// Those of `candidates` with the greatest bandwidth from a node, and then the best type.
  Nearest nearest(NodeId from, const std::vector<NodeId>& candidates) const;
  void rewrite(NodeId from, NodeId to, const Path& rewritten);
  /// The nearest CPU with the fewest hops, which need not be the one that the GPU hangs from.
  NodeId findHome(NodeId gpu) const;

  const Paths& paths_;
  const Release& release_;
  const std::vector<Node>& nodes_;
  std::vector<NodeId> gpus_;
  std::vector<NodeId> nets_;
  std::map<NodeId, NodeId> homes_;
  std::map<std::pair<NodeId, NodeId>, Path> rewritten_;
  mutable std::map<NodeId, Nearest> nearest_;  ///< kept in step as paths are rewritten
  std::size_t changesOfNearest_ = 0;
};

}  // namespace topo
