#pragma once

#include <map>

#include "topo/fabric/fabric.hpp"
#include "topo/loader/path_type.hpp"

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
  Paths(const Fabric& fabric, const Release& release)
      : fabric_(fabric), release_(release), gpuCount_(fabric.all(NodeKind::Gpu).size()) {}

  const Path& hardware(NodeId from, NodeId to) const;
  /// From a GPU to a GPU or net, after the default rewrites for P2P, C2C, PXN and GPUDirect.
  Path afterPolicy(NodeId gpu, NodeId to) const;
  /// The links that a path from `from` to `to` crosses.
  std::vector<Hop> route(NodeId from, NodeId to, const Path& path) const;

  const Fabric& fabric() const { return fabric_; }
  const Release& release() const { return release_; }

 private:
  std::vector<Path> pathsTo(NodeId destination) const;
  void growFrom(NodeId destination, std::vector<Path>& paths) const;
  Path through(NodeId from, NodeId via, NodeId to) const;
  Path betweenGpus(NodeId from, NodeId to) const;
  Path withC2c(NodeId gpu, NodeId net) const;
  bool hasGpuDirect(NodeId gpu, NodeId net) const;
  const std::vector<NodeId>& gpusNearest(NodeId net) const;

  const Fabric& fabric_;
  const Release& release_;
  std::size_t gpuCount_;
  mutable std::map<NodeId, std::vector<Path>> byDestination_;
  mutable std::map<NodeId, std::vector<NodeId>> gpusNearest_;
};

}  // namespace topo
