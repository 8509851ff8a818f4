#include <algorithm>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fabric/link_loads.hpp"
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
    for (const auto& transfer : transfersOf(graph_, nodes, fabric_)) {
      checkType(channel, transfer, policy_.path(transfer.gpu, transfer.other));
      loads_.charge(transfer);
    }
  }

  void reportLoads() {
    for (const auto& [hop, load, bandwidth] : loads_.overloads()) {
      findings_.add(Rule::LinkOversubscribed,
                    graph_.element->spanOf(hop.kind == LinkKind::Net ? Key::SpeedInter : Key::SpeedIntra),
                    "the {}'s channels ask {} GB/s of the link from {} to {}, which has {}", graph_.name(),
                    formatNumber(load), labelOf(hop.from), labelOf(hop.to), formatNumber(bandwidth));
    }
  }

 private:
  std::string labelOf(NodeId id) const {
    const auto found = labels_.find(id);
    return found != labels_.end() ? found->second : fabric_.nodes[id].describe();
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

}  // namespace

void checkRoutes(const Graph& graph, const ChannelNodes& channels, const PathMatrix& matrix,
                 Findings& findings) {
  RouteChecker checker(graph, matrix, findings);
  for (const auto& [channel, nodes] : channels) checker.add(*channel, nodes);
  checker.reportLoads();
}

}  // namespace topo
