#pragma once

#include <map>

#include "topo/fabric/fabric.hpp"
#include "topo/fabric/trunk.hpp"
#include "topo/loader/path_type.hpp"
#include "topo/loader/release.hpp"

namespace topo {

struct Path {
  PathType type = PathType::Dis;
  double bandwidth = 0;
  std::uint32_t hops = 0;
  NodeId next = 0;  ///< the first hop of the hardware path
  LinkKind nextKind = LinkKind::Pci;
  std::optional<NodeId> via{};  ///< the CPU or GPU through which policy sends it

  /// Of a lower type, or of the same type and wider.
  bool isNearerThan(const Path& other) const {
    return type != other.type ? type < other.type : bandwidth > other.bandwidth;
  }
};

struct Hop {
  NodeId from;
  NodeId to;
  LinkKind kind;

  friend std::strong_ordering operator<=>(const Hop&, const Hop&) = default;
};

/// The paths of a fabric, as a release finds them. Those to a destination are computed when first asked for.
class Paths {
 public:
  Paths(const Fabric& fabric, const Release& release) : fabric_(fabric), release_(release) {}

  const Path& hardware(NodeId from, NodeId to) const;
  /// The links that a path from `from` to `to` crosses.
  std::vector<Hop> route(NodeId from, NodeId to, const Path& path) const;

  const Fabric& fabric() const { return fabric_; }
  const Release& release() const { return release_; }

 private:
  /// The paths to one net from the nodes that are not in a dead end, and from those of its own; by node.
  using PathsToNet = std::vector<std::pair<NodeId, Path>>;

  std::vector<Path> pathsTo(NodeId destination) const;
  /// Null if it takes the paths from all nodes to tell.
  const Path* findPathToNet(NodeId from, NodeId net) const;
  /// Returns the nodes that it has reached. With a `trunk`, it enters no dead end.
  std::vector<NodeId> growFrom(NodeId destination, std::vector<Path>& paths,
                               const Trunk* trunk = nullptr) const;

  const Fabric& fabric_;
  const Release& release_;

  mutable std::map<NodeId, std::vector<Path>> byDestination_;
  mutable std::optional<Trunk> trunk_;
  mutable std::map<NodeId, PathsToNet> byNet_;
  mutable std::vector<Path> scratch_;  ///< all without a path, between two calls
};

}  // namespace topo
