#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/graph_checks.hpp"

namespace topo {
namespace {

/// A transfer that a channel makes. Paths to and from a net are both known from the GPU's side.
struct Transfer {
  NodeId gpu;
  NodeId other;
  double speed;
  bool inbound = false;
};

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

class RouteChecker {
 public:
  RouteChecker(const Graph& graph, const PathMatrix& matrix, Findings& findings)
      : graph_(graph), paths_(matrix.paths()), fabric_(paths_.fabric()), findings_(findings) {
    for (const auto& gpu : matrix.accelerators()) labels_[gpu.node] = gpu.label;
  }

  void add(const Channel& channel, const std::vector<NodeId>& nodes) {
    for (const auto& transfer : transfersOf(graph_, nodes, fabric_)) {
      const auto path = paths_.afterPolicy(transfer.gpu, transfer.other);
      checkType(channel, transfer, path);
      // Only sending goes through a peer GPU.
      charge(transfer, path.type == PathType::Pxn && transfer.inbound
                           ? paths_.hardware(transfer.gpu, transfer.other)
                           : path);
    }
  }

  void reportLoads() {
    constexpr double kRounding = 1.005;
    std::set<std::pair<NodeId, NodeId>> reported;
    for (const auto& [hop, load] : loads_) {
      const auto* link = fabric_.nodes[hop.from].linkTo(hop.to, hop.kind);
      if (link == nullptr || load <= link->bandwidth * kRounding ||
          !reported.insert(std::minmax(hop.from, hop.to)).second)
        continue;
      findings_.add(Rule::LinkOversubscribed,
                    graph_.element->spanOf(hop.kind == LinkKind::Net ? Key::SpeedInter : Key::SpeedIntra),
                    "the {}'s channels ask {} GB/s of the link from {} to {}, which has {}", graph_.name(),
                    formatNumber(load), labelOf(hop.from), labelOf(hop.to), formatNumber(link->bandwidth));
    }
  }

 private:
  std::string labelOf(NodeId id) const {
    const auto found = labels_.find(id);
    return found != labels_.end() ? found->second : fabric_.nameOf(id);
  }

  void checkType(const Channel& channel, const Transfer& transfer, const Path& path) {
    const bool isInter = fabric_.nodes[transfer.other].kind == NodeKind::Net;
    const auto key = isInter ? Key::TypeInter : Key::TypeIntra;
    const auto declared = isInter ? graph_.typeInter : graph_.typeIntra;
    if (path.type <= declared || !readGraphPathType(paths_.release(), graph_.element->text(key))) return;
    if (!reportedHops_.insert(std::minmax(transfer.gpu, transfer.other)).second) return;
    findings_
        .add(Rule::HopWorseThanDeclared, channel.element->span,
             "the hop between {} and {} is {}, but the {} declares {}=\"{}\"", labelOf(transfer.gpu),
             labelOf(transfer.other), nameOf(path.type, paths_.release()), graph_.name(), nameOf(key),
             nameOf(declared))
        .note(
            "this is under the default policy, which variables such as NCCL_P2P_LEVEL and NCCL_NET_GDR_LEVEL "
            "change");
  }

  void charge(const Transfer& transfer, const Path& path) {
    const auto route = paths_.route(transfer.gpu, transfer.other, path);
    // The search adds a fifth on the PCI links of a path from a GPU across an Intel CPU.
    const bool crossesIntel =
        path.type == PathType::Phb && !transfer.inbound &&
        std::any_of(route.begin(), route.end(), [&](const auto& hop) {
          const auto& node = fabric_.nodes[hop.to];
          return node.kind == NodeKind::Cpu && readCpuMake(paths_.release(), *node.element) == CpuMake::Intel;
        });
    for (auto hop : route) {
      if (transfer.inbound) std::swap(hop.from, hop.to);
      loads_[hop] +=
          transfer.speed * (crossesIntel && hop.kind == LinkKind::Pci ? paths_.release().intelSurcharge : 1);
    }
  }

  const Graph& graph_;
  const Paths& paths_;
  const Fabric& fabric_;
  Findings& findings_;
  std::map<NodeId, std::string> labels_;
  std::map<Hop, double> loads_;
  std::set<std::pair<NodeId, NodeId>> reportedHops_;
};

}  // namespace

void checkRoutes(const Graph& graph, const ChannelNodes& channels, const PathMatrix& matrix,
                 Findings& findings) {
  RouteChecker checker(graph, matrix, findings);
  for (const auto& [channel, nodes] : channels) checker.add(*channel, nodes);
  checker.reportLoads();
}

}  // namespace topo
