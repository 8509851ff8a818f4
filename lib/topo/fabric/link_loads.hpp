#pragma once

#include <map>

#include "topo/fabric/paths.hpp"
#include "topo/loader/graphs.hpp"

namespace topo {

/// A transfer that a channel makes. Paths to and from a net are both known from the GPU's side.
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

  explicit LinkLoads(const Paths& paths) : paths_(paths) {}

  void charge(const Transfer& transfer);
  /// The links of which more is asked than they have, each in one direction only.
  std::vector<Overload> overloads() const;

 private:
  const Paths& paths_;
  std::map<Hop, double> loads_;
};

}  // namespace topo
