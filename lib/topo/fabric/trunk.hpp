#pragma once

#include <set>
#include <span>
#include <vector>
#include "topo/fabric/fabric.hpp"

namespace topo {

/// A fabric without its dead ends: the branches that hold nothing but switches, NICs and nets. No path leads
/// through one, so the paths to a net need not visit the branches of all the other nets.
class Trunk {
 public:
  explicit Trunk(const Fabric& fabric);

  bool isInDeadEnd(NodeId id) const { return wayOut_[id].has_value(); }
  /// A node's links, but for those that lead further into a dead end.
  std::span<const Link> linksOf(NodeId id) const {
    return std::span(links_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }
  /// Whether another net has the same number, so that the paths to the two compete.
  bool isRepeated(const Node& net) const { return repeatedNets_.contains({net.host, net.address}); }

 private:
  std::vector<std::optional<NodeId>> wayOut_;
  std::vector<Link> links_;
  std::vector<std::size_t> starts_;
  std::set<std::pair<std::uint32_t, std::uint64_t>> repeatedNets_;
};

}  // namespace topo
