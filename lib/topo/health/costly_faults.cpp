#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "topo/diff/costs.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {
namespace {

/// A site may cable only half of the ports, or fewer, to its fast network. It then gives each side of the
/// node as many, which faults seldom do. `peers` are in the order of the node's devices.
bool mayBeCabledSo(const std::vector<const Port*>& peers, std::int64_t fastest) {
  const auto middle = peers.begin() + std::ssize(peers) / 2;
  const auto first = std::ranges::count(peers.begin(), middle, fastest, &Port::megabits);
  const auto second = std::ranges::count(middle, peers.end(), fastest, &Port::megabits);
  return first == second && 2 * (first + second) <= std::ssize(peers);
}

/// A node as it would be without the faults that are only warnings so far.
class Repair {
 public:
  explicit Repair(const Checkup& checkup) : node_(checkup.node) {
    for (auto& finding : checkup.findings.all()) {
      const bool isWaived =
          finding.rule == Rule::PortDown && checkup.options.ignoredKinds.contains(DifferenceKind::NicState);
      if (finding.severity == Severity::Warning && !isWaived)
        warnings_.try_emplace({finding.rule, finding.device, finding.port}, &finding);
    }
    if (warnings_.empty()) return;
    repaired_ = node_;
    repairLinks();
    repairPorts();
    repaired_.derive();
  }

  const Inventory& repaired() const { return repaired_; }
  const std::vector<Finding*>& mended() const { return mended_; }

 private:
  /// Returns whether there is such a warning.
  bool mends(Rule rule, std::optional<BusId> device, const std::string& port = "") {
    const auto found = warnings_.find({rule, device, port});
    if (found != warnings_.end()) mended_.push_back(found->second);
    return found != warnings_.end();
  }

  void repairLinks() {
    for (const auto& slow : findSlowLinks(node_)) {
      if (slow.reason != SlowLink::Reason::BelowPeers || slow.mayBeIdle ||
          !mends(Rule::LinkNarrow, slow.device->id))
        continue;
      for (auto& function : repaired_.devices) {
        if (function.physical == slow.device->index)
          function.maximumLink = function.trainedLink = slow.expected;
      }
    }
  }

  void repairPorts() {
    std::map<std::pair<PortPeerGroup, std::optional<std::string>>, std::vector<const Port*>> groups;
    for (const auto& port : node_.ports) groups[{peerGroupOf(node_, port), port.linkLayer}].push_back(&port);
    for (const auto& [group, peers] : groups) {
      const auto fastest = std::ranges::max(peers, {}, &Port::megabits)->megabits;
      if (!fastest || mayBeCabledSo(peers, *fastest)) continue;
      for (const auto* port : peers) {
        if (!mends(port->isDown() ? Rule::PortDown : Rule::PortSlow, node_.busIdOf(*port), port->label))
          continue;
        repaired_.ports[port->index].isUp = true;
        repaired_.ports[port->index].megabits = fastest;
      }
    }
  }

  const Inventory& node_;
  Inventory repaired_;
  std::map<std::tuple<Rule, std::optional<BusId>, std::string>, Finding*> warnings_;
  std::vector<Finding*> mended_;
};

}  // namespace

std::vector<PlanCost> raiseCostlyFaults(const Checkup& checkup) {
  if (checkup.node.isPartlyHidden()) return {};
  const Repair repair(checkup);
  if (repair.mended().empty()) return {};
  auto costs =
      CostEstimator(repair.repaired(), {.selection = checkup.options.selection, .release = checkup.release})
          .costsOf(checkup.node);
  if (std::ranges::none_of(costs, &PlanCost::isGrave)) return {};
  for (auto* finding : repair.mended()) finding->severity = Severity::Error;
  // Beside an expected node, a difference takes the finding's place and has its own cost.
  if (checkup.expected != nullptr) return {};
  for (const auto& cost : costs) repair.mended().front()->note("cost: {}", describe(cost));
  return costs;
}

}  // namespace topo
