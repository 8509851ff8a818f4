#include "topo/fabric/link_loads.hpp"

#include <algorithm>
#include <set>

namespace topo {

std::vector<Transfer> transfersOf(const Graph& graph, const std::vector<NodeId>& nodes,
                                  const Fabric& fabric) {
  std::vector<NodeId> gpus;
  std::vector<NodeId> nets;
  for (const auto id : nodes) (fabric.nodes[id].kind == NodeKind::Net ? nets : gpus).push_back(id);
  std::vector<Transfer> transfers;
  if (gpus.empty()) return transfers;
  const bool isRing = graph.pattern == GraphPattern::Ring;
  if (graph.pattern <= GraphPattern::Ring) {
    for (std::size_t i = 1; i < gpus.size(); ++i)
      transfers.push_back({gpus[i - 1], gpus[i], graph.speedIntra});
    if (isRing && nets.empty() && gpus.size() > 1)
      transfers.push_back({gpus.back(), gpus.front(), graph.speedIntra});
  }
  if (nets.size() != 2) return transfers;
  transfers.push_back({gpus.front(), nets[0], graph.speedInter, true});
  const auto second = gpus[std::min<std::size_t>(1, gpus.size() - 1)];
  if (graph.pattern == GraphPattern::BalancedTree) {
    for (const auto gpu : {gpus.front(), second}) transfers.push_back({gpu, nets[1], graph.speedInter / 2});
  } else {
    transfers.push_back({isRing                                     ? gpus.back()
                         : graph.pattern == GraphPattern::SplitTree ? second
                                                                    : gpus.front(),
                         nets[1], graph.speedInter});
  }
  return transfers;
}

void LinkLoads::charge(const Transfer& transfer) {
  const auto [from, to] =
      transfer.inbound ? std::pair(transfer.other, transfer.gpu) : std::pair(transfer.gpu, transfer.other);
  const auto& path = policy_.path(from, to);
  const auto route = paths_.route(from, to, path);
  const bool crossesIntel = path.type == PathType::Phb && !transfer.inbound &&
                            std::any_of(route.begin(), route.end(), [&](const auto& hop) {
                              const auto& node = paths_.fabric().nodes[hop.to];
                              return node.kind == NodeKind::Cpu && node.asCpu().make == CpuMake::Intel;
                            });
  for (const auto& hop : route) {
    loads_[hop] +=
        transfer.speed * (crossesIntel && hop.kind == LinkKind::Pci ? paths_.release().intelSurcharge : 1);
  }
}

std::vector<LinkLoads::Overload> LinkLoads::overloads() const {
  constexpr double kRounding = 1.005;
  std::vector<Overload> found;
  std::set<std::pair<NodeId, NodeId>> seen;
  for (const auto& [hop, load] : loads_) {
    const auto* link = paths_.fabric().nodes[hop.from].linkTo(hop.to, hop.kind);
    if (link != nullptr && load > link->bandwidth * kRounding &&
        seen.insert(std::minmax(hop.from, hop.to)).second)
      found.push_back({hop, load, link->bandwidth});
  }
  return found;
}

}  // namespace topo
