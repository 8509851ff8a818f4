#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fabric/link_loads.hpp"
#include "topo/fabric/local_nets.hpp"
#include "topo/validate/graph_checks.hpp"

namespace topo {
namespace {

class RouteChecker {
 public:
  RouteChecker(const Graph& graph, const PathMatrix& matrix, Findings& findings)
      : graph_(graph),
        policy_(matrix.policy()),
        paths_(matrix.paths()),
        fabric_(paths_.fabric()),
        findings_(findings) {
    for (const auto& gpu : matrix.accelerators()) labels_[gpu.node] = gpu.label;
    for (const auto& net : matrix.nets()) labels_[net.node] = net.label;
  }

  void add(const Channel& channel, const std::vector<NodeId>& nodes) {
    for (const auto& transfer :
         transfersOf({graph_.pattern, graph_.speedIntra, graph_.speedInter}, nodes, fabric_)) {
      const bool isInbound = fabric_.nodes[transfer.from].kind == NodeKind::Net;
      checkType(channel, isInbound ? transfer.to : transfer.from, isInbound ? transfer.from : transfer.to);
      loads_.charge(transfer);
    }
  }

  void reportLoads() {
    for (const auto& link : loads_.all()) {
      if (!link.isOverloaded()) continue;
      const auto& hop = link.hop;
      findings_.add(Rule::LinkOversubscribed,
                    graph_.element->spanOf(hop.kind == LinkKind::Net ? Key::SpeedInter : Key::SpeedIntra),
                    "the {}'s channels ask {} GB/s of the link from {} to {}, which has {}", graph_.name(),
                    formatNumber(link.load), labelOf(hop.from), labelOf(hop.to),
                    formatNumber(link.bandwidth));
    }
  }

 private:
  std::string labelOf(NodeId id) const {
    const auto found = labels_.find(id);
    return found != labels_.end() ? found->second : fabric_.nodes[id].describe();
  }

  void checkType(const Channel& channel, NodeId gpu, NodeId other) {
    const auto& path = policy_.path(gpu, other);
    const bool isInter = fabric_.nodes[other].kind == NodeKind::Net;
    const auto key = isInter ? Key::TypeInter : Key::TypeIntra;
    const auto declared = isInter ? graph_.typeInter : graph_.typeIntra;
    if (path.type <= declared || !readGraphPathType(paths_.release(), graph_.element->text(key))) return;
    if (!reportedHops_.insert(std::minmax(gpu, other)).second) return;
    findings_
        .add(Rule::HopWorseThanDeclared, channel.element->span,
             "the hop between {} and {} is {}, but the {} declares {}=\"{}\"", labelOf(gpu), labelOf(other),
             nameOf(path.type, paths_.release()), graph_.name(), nameOf(key), nameOf(declared))
        .note(
            "variables such as NCCL_P2P_LEVEL and NCCL_NET_GDR_LEVEL change this; give a job's own with "
            "--env");
  }

  const Graph& graph_;
  const Policy& policy_;
  const Paths& paths_;
  const Fabric& fabric_;
  Findings& findings_;
  std::map<NodeId, std::string> labels_;
  LinkLoads loads_{policy_};
  std::set<std::pair<NodeId, NodeId>> reportedHops_;
};

/// RCCL may keep its nets for a job on one host. They carry nothing, but its dump names net 0 at both ends of
/// every channel.
bool mayBeOfOneHost(const ChannelNodes& channels, const Paths& paths) {
  const auto isOtherNet = [&](NodeId id) {
    const auto& node = paths.fabric().nodes[id];
    return node.kind == NodeKind::Net && node.asNet().dev != 0;
  };
  return paths.release().search.dropsNetsWithinHost &&
         std::ranges::none_of(
             channels,
             [&](const auto& channel) { return std::ranges::any_of(channel.second, isOtherNet); }) &&
         keepsNetsWithinHost(paths);
}

bool fitsWithoutNets(const Graph& graph, const ChannelNodes& channels, const PathMatrix& matrix) {
  Findings findings;
  RouteChecker checker(graph, matrix, findings);
  for (auto [channel, nodes] : channels) {
    std::erase_if(nodes, [&](NodeId id) { return matrix.paths().fabric().nodes[id].kind == NodeKind::Net; });
    checker.add(*channel, nodes);
  }
  checker.reportLoads();
  return findings.all().empty();
}

}  // namespace

void checkRoutes(const Graph& graph, const ChannelNodes& channels, const PathMatrix& matrix,
                 Findings& findings) {
  if (mayBeOfOneHost(channels, matrix.paths()) && fitsWithoutNets(graph, channels, matrix)) return;
  RouteChecker checker(graph, matrix, findings);
  for (const auto& [channel, nodes] : channels) checker.add(*channel, nodes);
  checker.reportLoads();
}

}  // namespace topo
