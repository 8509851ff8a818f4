#include "topo/fabric/trunk.hpp"

#include <algorithm>

namespace topo {

Trunk::Trunk(const Fabric& fabric) : wayOut_(fabric.nodes.size()) {
  const auto& nodes = fabric.nodes;
  // Backwards, since a parent is built before its children.
  for (auto id = static_cast<NodeId>(nodes.size()); id-- > 0;) {
    const auto& node = nodes[id];
    if (node.shadowed) repeatedNets_.emplace(node.host, node.address);
    if (node.kind != NodeKind::Net && node.kind != NodeKind::Nic && node.kind != NodeKind::Switch) continue;
    const auto leadsOut = [&](const Link& link) { return wayOut_[link.to] != id; };
    if (std::ranges::count_if(node.links, leadsOut) == 1)
      wayOut_[id] = std::ranges::find_if(node.links, leadsOut)->to;
  }
  starts_.reserve(nodes.size() + 1);
  for (NodeId id = 0; id < nodes.size(); ++id) {
    starts_.push_back(links_.size());
    std::ranges::copy_if(nodes[id].links, std::back_inserter(links_),
                         [&](const Link& link) { return wayOut_[link.to] != id; });
  }
  starts_.push_back(links_.size());
}

}  // namespace topo
