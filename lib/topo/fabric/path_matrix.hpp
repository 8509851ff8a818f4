#pragma once

#include "topo/fabric/paths.hpp"

namespace topo {

/// A topology's accelerators and nets, in the order in which people expect them, and the paths between them.
class PathMatrix {
 public:
  struct Endpoint {
    NodeId node;
    std::int64_t number;  ///< a GPU's or NPU's, as `numberedDevices` gives it
    std::string label;    ///< `GPU3`, or the net's name
  };

  /// The outline and the release must outlive it. With `policy`, paths are those after the rewrites.
  PathMatrix(const Outline& outline, const Release& release, bool policy = false);
  PathMatrix(const PathMatrix&) = delete;
  PathMatrix& operator=(const PathMatrix&) = delete;

  /// GPUs, then NPUs, by number.
  const std::vector<Endpoint>& accelerators() const { return accelerators_; }
  /// By name.
  const std::vector<Endpoint>& nets() const { return nets_; }
  const Node& node(const Endpoint& endpoint) const { return fabric_.nodes[endpoint.node]; }
  const Paths& paths() const { return paths_; }
  bool showsPolicy() const { return policy_; }

  Path between(const Endpoint& accelerator, const Endpoint& other) const;
  /// The type as the release prints it; between NPUs a direct link is HCCS.
  std::string_view typeName(const Endpoint& accelerator, PathType type) const;
  /// The nets to which no other is nearer; none if none can be reached.
  std::vector<const Endpoint*> nearestNets(const Endpoint& accelerator) const;

 private:
  Fabric fabric_;
  Paths paths_;
  bool policy_;
  std::vector<Endpoint> accelerators_;
  std::vector<Endpoint> nets_;
};

}  // namespace topo
