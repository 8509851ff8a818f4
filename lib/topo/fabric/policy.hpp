#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "topo/fabric/paths.hpp"

namespace topo {

/// The paths between GPUs and nets after a release has rewritten them for P2P, C2C, PXN and GPUDirect, under
/// its settings.
class Policy {
 public:
  /// `paths` must outlive it.
  explicit Policy(const Paths& paths);

  /// The hardware path, where no rule has touched it.
  const Path& path(NodeId from, NodeId to) const;
  const Paths& paths() const { return paths_; }

 private:
  void detourGpuPairs();
  void preferFasterNets();
  void promoteNetsBehindC2c();
  void relayThroughOwner(NodeId gpu, NodeId net, NodeId owner);
  /// Returns whether it has changed the path.
  bool detourWithoutGpuDirect(NodeId gpu, NodeId net);

  PathType p2pLevel() const;
  bool hasGpuDirect(NodeId gpu, NodeId net) const;
  Path throughHome(NodeId from, NodeId gpu, NodeId to) const;

  /// Those of `candidates` with the greatest bandwidth from a node, and then the best type.
  std::vector<NodeId> nearest(NodeId from, const std::vector<NodeId>& candidates) const;
  /// The same for a GPU's nets and a net's GPUs, remembered until one of its paths is rewritten.
  const std::vector<NodeId>& nearestTo(NodeId from) const;
  void rewrite(NodeId from, NodeId to, const Path& rewritten);
  /// The nearest CPU with the fewest hops, which need not be the one that the GPU hangs from.
  NodeId findHome(NodeId gpu) const;
  /// The share of its nearest nets that a GPU takes, so that GPUs which are equally near spread over them.
  std::vector<NodeId> preferredNets(NodeId gpu) const;
  /// Of a net's nearest GPUs, the one that lists it earliest among its preferred nets.
  std::optional<NodeId> ownerOf(NodeId net) const;

  const Paths& paths_;
  const Release& release_;
  const std::vector<Node>& nodes_;
  std::vector<NodeId> gpus_;
  std::vector<NodeId> nets_;  ///< without those that the release drops
  std::map<NodeId, NodeId> homes_;
  std::map<std::pair<NodeId, NodeId>, Path> rewritten_;
  mutable std::map<NodeId, std::vector<NodeId>> nearest_;
};

}  // namespace topo
