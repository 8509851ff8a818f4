#pragma once

#include <map>

#include "topo/fabric/paths.hpp"
#include "topo/fabric/policy.hpp"
#include "topo/loader/graphs.hpp"

namespace topo {

/// A transfer that a channel makes. It starts at the GPU, unless it is inbound.
struct Transfer {
  NodeId gpu;
  NodeId other;
  double speed;
  bool inbound = false;
};

/// The transfers of one channel of a graph, whose GPUs and nets are `nodes`.
std::vector<Transfer> transfersOf(const Graph& graph, const std::vector<NodeId>& nodes, const Fabric& fabric);

/// What transfers ask of each direction of each link, counted as the libraries' search counts it.
class LinkLoads {
 public:
  struct Overload {
    Hop hop;
    double load;
    double bandwidth;
  };

  explicit LinkLoads(const Policy& policy) : policy_(policy), paths_(policy.paths()) {}

  void charge(const Transfer& transfer);
  /// The links of which more is asked than they have, each in one direction only.
  std::vector<Overload> overloads() const;

 private:
  const Policy& policy_;
  const Paths& paths_;
  std::map<Hop, double> loads_;
};

}  // namespace topo
