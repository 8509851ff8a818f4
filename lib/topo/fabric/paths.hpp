#pragma once

#include <map>

#include "topo/fabric/fabric.hpp"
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
  std::vector<Path> pathsTo(NodeId destination) const;
  void growFrom(NodeId destination, std::vector<Path>& paths) const;

  const Fabric& fabric_;
  const Release& release_;

  mutable std::map<NodeId, std::vector<Path>> byDestination_;
};

}  // namespace topo
