#include "topo/fabric/edits.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topo {

void removeNode(Fabric& fabric, NodeId id) {
  auto& node = fabric.nodes[id];
  node.isRemoved = true;
  for (const auto& link : std::vector(node.links)) {
    const auto* uplink = fabric.uplinkOf(link.to);
    const bool isBehind =
        (node.kind == NodeKind::Nic && link.kind == LinkKind::Net) || (uplink != nullptr && uplink->to == id);
    if (isBehind) removeNode(fabric, link.to);
    setBandwidth(fabric, id, link.to, link.kind, 0);
  }
}

void setBandwidth(Fabric& fabric, NodeId one, NodeId other, LinkKind kind, double bandwidth) {
  for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
    auto& links = fabric.nodes[from].links;
    for (auto& link : links) {
      if (link.to == to && link.kind == kind) link.bandwidth = bandwidth;
    }
    if (bandwidth == 0)
      std::erase_if(links, [&, far = to](const Link& link) { return link.to == far && link.kind == kind; });
    std::ranges::stable_sort(links, std::greater(), &Link::bandwidth);
  }
}

}  // namespace topo
