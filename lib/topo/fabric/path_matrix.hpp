#pragma once

#include <functional>
#include "topo/fabric/paths.hpp"
#include "topo/fabric/policy.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

enum class PathStage : std::uint8_t { Hardware, AfterPolicy };

/// The paths between a node's accelerators and ports, which are in the order in which people expect them.
/// Those that the library leaves out of its fabric are left out here.
class PathMatrix {
 public:
  struct Endpoint {
    NodeId node;
    const Device* device;  ///< null for a port without a PCI function
    const Port* port;      ///< null for an accelerator, and for a NIC whose ports are left to detection
    std::string label;     ///< `GPU3`, `1/GPU3` on the second of several hosts, or a port's name
  };

  /// `fabric` must be of the same node. The inventory and the release must outlive the matrix.
  PathMatrix(const Inventory& inventory, Fabric fabric, const Release& release,
             PathStage stage = PathStage::Hardware);
  PathMatrix(const Inventory& inventory, const Release& release)
      : PathMatrix(inventory, fabricOf(inventory, release), release) {}
  PathMatrix(const PathMatrix&) = delete;
  PathMatrix& operator=(const PathMatrix&) = delete;

  /// GPUs, then NPUs, by host and number.
  const std::vector<Endpoint>& accelerators() const { return accelerators_; }
  /// Those for jobs first, and then by name.
  const std::vector<Endpoint>& nets() const { return nets_; }
  /// Null if the fabric lacks it.
  const Endpoint* endpointOf(const Device& accelerator) const { return endpointOfDevice_[accelerator.index]; }
  /// The first endpoint with that label or bus id; null if there is none.
  const Endpoint* find(std::string_view name) const;

  const Inventory& inventory() const { return inventory_; }
  const Node& node(const Endpoint& endpoint) const { return fabric_.nodes[endpoint.node]; }
  const NumaNode& numaNodeOf(const Endpoint& endpoint) const {
    return endpoint.device != nullptr ? inventory_.nodeOf(*endpoint.device)
                                      : inventory_.nodeOf(*endpoint.port);
  }
  const Paths& paths() const { return paths_; }
  PathStage stage() const { return policy_ ? PathStage::AfterPolicy : PathStage::Hardware; }
  /// Only at the stage after policy.
  const Policy& policy() const { return policy_.value(); }

  Path between(const Endpoint& accelerator, const Endpoint& other) const;
  /// The type as the release prints it; between NPUs a direct link is HCCS.
  std::string_view typeName(const Endpoint& accelerator, PathType type) const;
  /// The nets for jobs to which no other is nearer. Failing any for jobs, the nearest of the rest.
  std::vector<const Endpoint*> nearestNets(const Endpoint& accelerator) const;
  /// The nearest of those that fit.
  std::vector<const Endpoint*> nearestNets(const Endpoint& accelerator,
                                           const std::function<bool(const Endpoint&)>& fits) const;

 private:
  void findAccelerators();
  void findNets();
  bool servesJobs(const Endpoint& net) const;

  const Inventory& inventory_;
  Fabric fabric_;
  Paths paths_;
  std::optional<Policy> policy_;
  std::vector<Endpoint> accelerators_;
  std::vector<Endpoint> nets_;
  std::vector<const Endpoint*> endpointOfDevice_;
};

}  // namespace topo
