#include "topo/plan/plan.hpp"

#include <algorithm>
#include <climits>
#include <deque>
#include <set>

#include "topo/base/error.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/fabric/fusion.hpp"
#include "topo/fabric/local_nets.hpp"
#include "topo/plan/groups.hpp"
#include "topo/plan/job.hpp"
#include "topo/plan/premises.hpp"

namespace topo {
namespace {

/// A model's rings are not known, but it is symmetric: every net and every GPU link has an equal share.
std::vector<LinkLoad> loadsOfModel(const Policy& policy, const PlannedGraph& ring, double busBandwidth) {
  LinkLoads loads(policy);
  const double ofNet = busBandwidth / static_cast<double>(std::max<std::size_t>(ring.nets.size(), 1));
  for (const auto& [gpu, net] : modelEndsOf(policy, ring)) loads.charge({gpu, net, ofNet});
  std::vector<Transfer> hops;
  const auto& nodes = policy.paths().fabric().nodes;
  for (const auto gpu : policy.gpus()) {
    for (const auto& link : nodes[gpu].links) {
      if (link.kind == LinkKind::GpuLink) hops.push_back({gpu, link.to, link.bandwidth});
    }
  }
  // Without P2P these hops go through host memory, although the model still counts on the links.
  const auto hopsOfRing = static_cast<double>(policy.gpus().size() - (ring.nets.empty() ? 0 : 1));
  for (const auto& hop : hops)
    loads.charge({hop.from, hop.to,
                  std::min(hop.speed, busBandwidth * hopsOfRing / static_cast<double>(hops.size()))});
  auto all = loads.all();
  // No further ring is ever added, so the fullest links count as full.
  for (auto& link : all) link.largest = link.bandwidth;
  return all;
}

std::vector<LinkLoad> loadsOfRings(const Policy& policy, const PlannedGraph& ring, const Plan& plan) {
  if (ring.origin == PlannedGraph::Origin::Model) return loadsOfModel(policy, ring, plan.busBandwidth());
  LinkLoads loads(policy);
  for (const auto& stops : std::span(ring.channels).first(static_cast<std::size_t>(plan.channels))) {
    for (const auto& transfer : transfersOf({GraphPattern::Ring, plan.speed, plan.speed}, stops, plan.fabric))
      loads.charge(transfer);
  }
  return loads.all();
}

class Planner {
 public:
  Planner(const PlanSubject& subject, Plan& plan, PlanDepth depth)
      : subject_(subject), plan_(plan), depth_(depth), paths_(plan.fabric, subject.release), whole_(paths_) {}

  void run() {
    const auto groups = groupsOf(whole_);
    plan_.mode = plan_.hosts > 1 || groups.size() > 1 ? SearchMode::Network : SearchMode::Local;
    if (usesNetwork()) requireNets(subject_, whole_);
    const auto& rules = subject_.release.search;
    const bool dropsNets = !usesNetwork() && (rules.alwaysDropsNetsWithinHost ||
                                              (rules.dropsNetsWithinHost && !keepsNetsWithinHost(paths_)));
    policies_.reserve(groups.size());
    spaces_.reserve(groups.size());
    for (const auto& gpus : groups) searchGroup({gpus, dropsNets ? std::vector<NodeId>() : whole_.nets()});
    agreeOnChannels();
    findLoads();
    findUsage(groups);
    addShunnedLinks();
    plan_.doubts = doubtsAbout(subject_, plan_);
  }

 private:
  bool usesNetwork() const { return plan_.mode == SearchMode::Network; }

  const Paths& pathsFor(const std::vector<NodeId>& group) {
    if (!subject_.release.search.forgetsOtherGroups || group == whole_.gpus()) return paths_;
    auto& fabric = fabricsOfGroups_.emplace_back(plan_.fabric);
    for (const auto gpu : whole_.gpus()) {
      if (!std::ranges::binary_search(group, gpu)) removeNode(fabric, gpu);
    }
    return pathsOfGroups_.emplace_back(fabric, subject_.release);
  }

  void searchGroup(Participants participants) {
    const auto& paths = pathsFor(participants.gpus);
    const auto& policy = policies_.emplace_back(paths, std::move(participants));
    const auto& space = spaces_.emplace_back(policy, plan_.mode);
    plan_.fit = fitModels(space);
    plan_.groups.push_back({policy.gpus(), planGraphs(space, plan_.fit, depth_)});
    if (!plan_.absentRelay) plan_.absentRelay = findAbsentRelay(policy);
  }

  void agreeOnChannels() {
    const auto& space = spaces_.front();
    plan_.channels = INT_MAX;
    int trees = INT_MAX;
    plan_.speed = kLocalBandwidth;
    for (const auto& group : plan_.groups) {
      for (const auto& graph : group.graphs) {
        if (graph.kind == GraphKind::Tree) trees = std::min(trees, graph.channelCount);
        if (graph.kind == GraphKind::Nvls && !usesNetwork())
          plan_.nvlsBusBandwidth = nvlsBusBandwidthOf(graph, space.sm);
      }
      plan_.channels = std::min(plan_.channels, group.graphs.front().channelCount);
      plan_.speed = std::min(plan_.speed, group.graphs.front().settings.speedIntra);
    }
    if (!space.rules().treeMayHaveFewerChannels) plan_.channels = std::min(plan_.channels, trees);
    plan_.sharedChannels = usesNetwork() ? std::min(plan_.channels, trees) : plan_.channels;
    const auto* gpu = subject_.deviceOf(space.gpus.front().node);
    const auto architecture =
        gpu != nullptr && gpu->accelerator ? gpu->accelerator->architecture.value_or("") : "";
    plan_.jobChannels = jobChannelsOf(space, plan_.fit, architecture, plan_.sharedChannels, plan_.speed);
    plan_.gpuBandwidth = Ladder(space).total;
  }

  /// Each group has searched as if it had the links to itself.
  void findLoads() {
    std::vector<LinkLoad> loads;
    for (std::size_t group = 0; group < policies_.size(); ++group) {
      const auto own = loadsOfRings(policies_[group], plan_.groups[group].graphs.front(), plan_);
      loads.insert(loads.end(), own.begin(), own.end());
    }
    plan_.loads = busiestOfEachLink(loads);
    for (auto& link : plan_.loads) {
      const auto trained = subject_.trainedUplinks.find(std::max(link.hop.from, link.hop.to));
      if (link.hop.kind == LinkKind::Pci && trained != subject_.trainedUplinks.end())
        link.bandwidth = std::min(link.bandwidth, trained->second);
    }
  }

  void findUsage(const std::vector<std::vector<NodeId>>& groups) {
    plan_.p2pLevel = whole_.p2pLevel();
    plan_.pairUses = pairUsesOf(whole_, groups);
    if (!usesNetwork()) return;
    std::vector<const PlannedGraph*> graphs;
    for (std::size_t group = 0; group < policies_.size(); ++group) {
      const auto uses = netUsesOf(policies_[group], plan_.groups[group].graphs.front());
      plan_.netUses.insert(plan_.netUses.end(), uses.begin(), uses.end());
      for (const auto& graph : plan_.groups[group].graphs) graphs.push_back(&graph);
    }
    std::ranges::stable_sort(plan_.netUses, {},
                             [&](const NetUse& use) { return plan_.fabric.nodes[use.gpu].asGpu().dev; });
    plan_.idlePorts = idlePortsOf(subject_, whole_, graphs, plan_.speed);
  }

  /// A link that is too narrow for one channel carries nothing. It still holds the job back, if some GPU is
  /// left without a NIC of its own.
  void addShunnedLinks() {
    const auto& fabric = plan_.fabric;
    std::set<NodeId> used;
    for (const auto& use : plan_.netUses) used.insert(use.net);
    if (used.size() >= whole_.gpus().size()) return;
    const auto addIfNarrow = [&](NodeId from, const Link* link) {
      const auto isLoaded = [&](const LinkLoad& known) {
        return std::minmax(known.hop.from, known.hop.to) == std::minmax(from, link->to);
      };
      if (link == nullptr || link->bandwidth >= plan_.speed || std::ranges::any_of(plan_.loads, isLoaded))
        return;
      plan_.loads.push_back({{from, link->to, link->kind}, 0, link->bandwidth, plan_.speed});
    };
    bool hasIdleNic = false;
    for (const auto& idle : plan_.idlePorts) {
      const auto* nic = idle.net ? subject_.deviceOf(*idle.net) : nullptr;
      if (nic == nullptr || !subject_.node.servesJobs(*nic)) continue;
      hasIdleNic = true;
      const auto adapter = fabric.nodes[*idle.net].adapter();
      addIfNarrow(adapter, fabric.nodes[adapter].linkTo(*idle.net, LinkKind::Net));
      addIfNarrow(adapter, fabric.uplinkOf(adapter));
    }
    for (const auto gpu : hasIdleNic ? whole_.gpus() : std::vector<NodeId>())
      addIfNarrow(gpu, fabric.uplinkOf(gpu));
  }

  const PlanSubject& subject_;
  Plan& plan_;
  PlanDepth depth_;
  const Paths paths_;
  const Policy whole_;
  std::deque<Fabric> fabricsOfGroups_;  ///< where each forgets the others
  std::deque<Paths> pathsOfGroups_;
  std::vector<Policy> policies_;  ///< by group, as are the spaces, which point into them
  std::vector<SearchSpace> spaces_;
};

}  // namespace

double Plan::sustainedBusBandwidth() const {
  double share = 1;
  for (const auto& link : loads) {
    if (link.isOverloaded()) share = std::min(share, link.bandwidth / link.load);
  }
  return busBandwidth() * share;
}

double Plan::allReduce() const {
  return absentRelay ? 0 : std::max(sustainedBusBandwidth(), nvlsBusBandwidth.value_or(0));
}

Plan planJob(const PlanSubject& subject, int hosts, PlanDepth depth) {
  requireGpus(subject);
  Plan plan{subject.fabric, hosts};
  fusePorts(plan.fabric, subject.release);
  if (const auto nets = plan.fabric.all(NodeKind::Net).size(); nets > kMostSlots)
    throw Error("a plan takes at most {} nets, and there are {}; choose some with --nics", kMostSlots, nets);
  Planner(subject, plan, depth).run();
  return plan;
}

bool hasJobNetwork(const PlanSubject& subject) {
  return std::ranges::any_of(subject.node.ports, [&](const Port& port) { return port.servesJobs(); });
}

}  // namespace topo
