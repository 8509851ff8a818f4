#include "topo/plan/domain.hpp"

#include "topo/fabric/edits.hpp"

#include <algorithm>
#include <utility>

namespace topo {

Fabric fabricOfDomain(const PlanSubject& subject, int hosts) {
  const auto& unit = subject.fabric.nodes;
  auto fabric = subject.fabric;
  if (hosts == subject.hostsInFabric) return fabric;

  const auto ranksOfUnit = static_cast<int>(subject.fabric.all(NodeKind::Gpu).size());
  for (int copy = 1; copy * subject.hostsInFabric < hosts; ++copy) {
    const auto offset = static_cast<NodeId>(fabric.nodes.size());
    const auto copyOf = [&](NodeId id) { return unit[id].kind == NodeKind::GpuSwitch ? id : id + offset; };
    for (NodeId id = 0; id < unit.size(); ++id) {
      auto node = unit[id];
      node.host += static_cast<std::uint32_t>(copy * subject.hostsInFabric);
      node.cpu += offset;
      for (auto& link : node.links) link.to = copyOf(link.to);
      if (auto* gpu = std::get_if<GpuTraits>(&node.traits); gpu != nullptr && gpu->rank)
        *gpu->rank += copy * ranksOfUnit;
      if (node.kind == NodeKind::GpuSwitch) {
        auto& shared = fabric.nodes[id].links;
        shared.insert(shared.end(), node.links.begin(), node.links.end());
        std::ranges::stable_sort(shared, std::greater(), &Link::bandwidth);
        node.links.clear();
        node.isRemoved = true;
      }
      fabric.nodes.push_back(std::move(node));
    }
  }
  for (NodeId id = 0; id < fabric.nodes.size() && subject.hostsInFabric > 1; ++id) {
    const auto& node = fabric.nodes[id];
    if (node.kind != NodeKind::GpuSwitch && std::cmp_greater_equal(node.host, hosts)) removeNode(fabric, id);
  }
  return fabric;
}

}  // namespace topo
