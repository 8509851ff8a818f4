#include "topo/plan/plan.hpp"

#include <algorithm>
#include <climits>
#include <deque>
#include <set>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/fabric/fusion.hpp"
#include "topo/fabric/local_nets.hpp"
#include "topo/plan/domain.hpp"
#include "topo/plan/groups.hpp"
#include "topo/plan/job.hpp"
#include "topo/plan/premises.hpp"
#include "topo/plan/stops.hpp"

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

std::vector<LinkLoad> loadsOfGraph(const Policy& policy, const PlannedGraph& graph,
                                   const AgreedGraph& agreed) {
  if (graph.origin == PlannedGraph::Origin::Model)
    return loadsOfModel(policy, graph, agreed.channels * agreed.speedIntra);
  LinkLoads loads(policy);
  const ChannelShape shape{graph.settings.pattern, agreed.speedIntra, agreed.speedInter};
  for (const auto& stops : std::span(graph.channels).first(static_cast<std::size_t>(agreed.channels))) {
    for (const auto& transfer : transfersOf(shape, stops, policy.paths().fabric())) loads.charge(transfer);
  }
  return loads.all();
}

double sustainedShareOf(const std::vector<LinkLoad>& loads) {
  double share = 1;
  for (const auto& link : loads) {
    if (link.isOverloaded()) share = std::min(share, link.bandwidth / link.load);
  }
  return share;
}

/// Plans the hosts that search together.
class Planner {
 public:
  /// With `searched`, the graphs are taken from that plan.
  Planner(const PlanSubject& subject, Plan& plan, PlanDepth depth, const Plan* searched = nullptr)
      : subject_(subject),
        searched_(searched),
        plan_(plan),
        depth_(depth),
        paths_(plan.fabric, subject.release),
        whole_(paths_, withHosts(Participants::in(plan.fabric))) {}

  /// `rest` is the plan of the hosts that fill no whole domain, if there are such.
  void run(const Plan* rest) {
    const auto groups = groupsOf(whole_);
    plan_.mode =
        plan_.hosts > plan_.hostsInDomain || groups.size() > 1 ? SearchMode::Network : SearchMode::Local;
    if (usesNetwork()) requireNets(subject_, whole_);
    const auto& rules = subject_.release.search;
    const bool dropsNets = !usesNetwork() && (rules.alwaysDropsNetsWithinHost ||
                                              (rules.dropsNetsWithinHost && !keepsNetsWithinHost(paths_)));
    for (const auto& gpus : groups)
      searchGroup(withHosts({gpus, dropsNets ? std::vector<NodeId>() : whole_.nets()}));
    countRanks(rest);
    agreeOnGraphs(rest);
    countChannels();
    findLoads();
    priceAllReduce();
    plan_.doubts = doubtsAbout(subject_, plan_, whole_);
    if (depth_ == PlanDepth::Bandwidth) return;
    findUsage(groups);
    addShunnedLinks();
    plan_.assumptions = assumptionsOf(subject_, plan_);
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

  Participants withHosts(Participants participants) const {
    participants.hosts = plan_.hosts;
    return participants;
  }

  void searchGroup(Participants participants) {
    const bool isWhole = participants.gpus == whole_.gpus() && participants.nets == whole_.nets();
    const auto& paths = pathsFor(participants.gpus);
    const auto& policy = isWhole ? whole_ : policiesOfGroups_.emplace_back(paths, std::move(participants));
    const auto& space = spaces_.emplace_back(policy, plan_.mode);
    plan_.fit = fitModels(space);
    const auto& group = plan_.groups.emplace_back(
        searched_ != nullptr ? searched_->groups[plan_.groups.size()]
                             : Plan::Group{policy.gpus(), planGraphs(space, plan_.fit, depth_)});
    if (!plan_.stop) plan_.stop = findStop(subject_, space, plan_.fit, group.graphs);
  }

  void countRanks(const Plan* rest) {
    auto& job = plan_.job;
    const std::int64_t domains = plan_.hosts / plan_.hostsInDomain;
    job.ranks = domains * std::ssize(whole_.gpus());
    job.nodes = domains * std::ssize(plan_.groups);
    if (rest != nullptr) {
      job.ranks += std::ssize(rest->fabric.all(NodeKind::Gpu));
      job.nodes += std::ssize(rest->groups);
    }
    job.cpu = plan_.fabric.nodes.front().asCpu().make;
    job.leastSm = INT_MAX;
    for (const auto gpu : whole_.gpus()) {
      const int sm = smOf(plan_.fabric.nodes[gpu], subject_.release).value_or(0);
      job.leastSm = std::min(job.leastSm, sm);
      job.mostSm = std::max(job.mostSm, sm);
    }
  }

  /// Nothing if some node lacks that graph.
  std::optional<AgreedGraph> agreeOn(GraphKind kind, const Plan* rest) const {
    std::optional<AgreedGraph> agreed;
    for (const Plan* each : {&std::as_const(plan_), rest}) {
      for (const auto& group : each != nullptr ? std::span(each->groups) : std::span<const Plan::Group>()) {
        const auto graph = std::ranges::find(group.graphs, kind, &PlannedGraph::kind);
        if (graph == group.graphs.end()) return std::nullopt;
        const auto proposal = proposalOf(*graph, each->fabric);
        if (!agreed) agreed = proposal;
        adopt(*agreed, proposal, subject_.release);
      }
    }
    return agreed;
  }

  void agreeOnGraphs(const Plan* rest) {
    auto& job = plan_.job;
    job.ring = agreeOn(GraphKind::Ring, rest).value();
    job.tree = agreeOn(GraphKind::Tree, rest).value_or(job.ring);
    job.nvls = agreeOn(GraphKind::Nvls, rest);
    const int shared = std::min(job.ring.channels, job.tree.channels);
    if (subject_.release.search.treeLimitsRings) job.ring.channels = job.tree.channels = shared;
    plan_.sharedChannels = usesNetwork() ? shared : job.ring.channels;
  }

  void countChannels() {
    const auto& space = spaces_.front();
    plan_.wantedChannels = channelsWantedBy(space, plan_.fit, plan_.sharedChannels, plan_.speed());
    plan_.job.channels = channelsAllowedOf(plan_.wantedChannels, subject_.release);
    plan_.job.channelsWithNvls = channelsWithNvlsOf(plan_.job, subject_.release);
    plan_.gpuBandwidth = Ladder(space).total;
  }

  /// With the bandwidth that each link has now.
  std::vector<LinkLoad> asTrained(const std::vector<LinkLoad>& loadsOfGroups) const {
    auto loads = busiestOfEachLink(loadsOfGroups);
    for (auto& link : loads) {
      const auto trained =
          subject_.trainedUplinks.find(subject_.originalOf(std::max(link.hop.from, link.hop.to)));
      if (link.hop.kind == LinkKind::Pci && trained != subject_.trainedUplinks.end())
        link.bandwidth = std::min(link.bandwidth, trained->second);
    }
    return loads;
  }

  /// Each group has searched as if it had the links to itself.
  std::vector<LinkLoad> loadsOf(GraphKind kind, const AgreedGraph& agreed) const {
    std::vector<LinkLoad> loads;
    for (std::size_t group = 0; group < spaces_.size(); ++group) {
      const auto& graph = *std::ranges::find(plan_.groups[group].graphs, kind, &PlannedGraph::kind);
      const auto own = loadsOfGraph(spaces_[group].policy, graph, agreed);
      loads.insert(loads.end(), own.begin(), own.end());
    }
    return asTrained(loads);
  }

  void findLoads() {
    auto& job = plan_.job;
    plan_.loads = loadsOf(GraphKind::Ring, job.ring);
    job.ring.sustainedShare = sustainedShareOf(plan_.loads);
    // Searched channels fit the links that the library knows of.
    if (subject_.trainedUplinks.empty() || !subject_.release.tuning.isKnown()) return;
    job.tree.sustainedShare = sustainedShareOf(loadsOf(GraphKind::Tree, job.tree));
    if (job.nvls) job.nvls->sustainedShare = sustainedShareOf(loadsOf(GraphKind::Nvls, *job.nvls));
  }

  void priceAllReduce() {
    plan_.allReduce = plan_.sustainedBusBandwidth();
    if (subject_.release.tuning.isKnown() && !plan_.isLoneGpu()) {
      const CostModel model(plan_.job, subject_.release);
      if (const auto* nvls = model.fastestOf(Algorithm::Nvls))
        plan_.nvlsBusBandwidth = model.busBandwidthOf(nvls->believed);
      if (const auto* way = model.fastest()) {
        plan_.algorithm = way->algorithm;
        plan_.allReduce = model.busBandwidthOf(way->sustained);
      } else if (!plan_.stop) {
        plan_.stop = {Plan::Stop::Kind::NoWayLeft};
      }
    }
    if (!plan_.starts()) plan_.allReduce = 0;
  }

  void findUsage(const std::vector<std::vector<NodeId>>& groups) {
    plan_.p2pLevel = whole_.p2pLevel();
    plan_.pairUses = pairUsesOf(whole_, groups);
    if (!usesNetwork()) return;
    std::vector<const PlannedGraph*> graphs;
    for (std::size_t group = 0; group < spaces_.size(); ++group) {
      const auto uses = netUsesOf(spaces_[group].policy, plan_.groups[group].graphs.front());
      plan_.netUses.insert(plan_.netUses.end(), uses.begin(), uses.end());
      for (const auto& graph : plan_.groups[group].graphs) graphs.push_back(&graph);
    }
    std::ranges::stable_sort(plan_.netUses, {}, [&](const NetUse& use) {
      const auto& gpu = plan_.fabric.nodes[use.gpu];
      return std::pair(gpu.host, gpu.asGpu().dev);
    });
    plan_.idlePorts = idlePortsOf(subject_, whole_, graphs, plan_.speed());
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
      if (link == nullptr || link->bandwidth >= plan_.speed() || std::ranges::any_of(plan_.loads, isLoaded))
        return;
      plan_.loads.push_back({{from, link->to, link->kind}, 0, link->bandwidth, plan_.speed()});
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
  const Plan* searched_;
  Plan& plan_;
  PlanDepth depth_;
  const Paths paths_;
  const Policy whole_;
  std::deque<Fabric> fabricsOfGroups_;  ///< where each forgets the others
  std::deque<Paths> pathsOfGroups_;
  std::deque<Policy> policiesOfGroups_;
  std::deque<SearchSpace> spaces_;  ///< by group
};

Plan planDomain(const PlanSubject& subject, int hosts, int hostsInDomain, PlanDepth depth, const Plan* rest) {
  const auto gpus = subject.fabric.all(NodeKind::Gpu).size() * static_cast<std::size_t>(hostsInDomain) /
                    static_cast<std::size_t>(subject.hostsInFabric);
  if (gpus > kMostGpusOfSearch)
    throw Error("a plan takes at most {} GPUs that NVLink joins, and there are {}", kMostGpusOfSearch, gpus);
  Plan plan{.fabric = fabricOfDomain(subject, hostsInDomain), .hosts = hosts, .hostsInDomain = hostsInDomain};
  fusePorts(plan.fabric, subject.release);
  if (const auto nets = plan.fabric.all(NodeKind::Net).size(); nets > kMostNetsOfSearch)
    throw Error("a plan takes at most {} nets, and there are {}; choose some with --nics", kMostNetsOfSearch,
                nets);
  Planner(subject, plan, depth).run(rest);
  return plan;
}

}  // namespace

Plan planJob(const PlanSubject& subject, int hosts, PlanDepth depth) {
  requireGpus(subject);
  const auto& release = subject.release;
  const bool mayJoin = release.search.joinsHostsByNvlink && release.settings.enablesNvlinkBetweenHosts;
  const int joined = mayJoin ? std::min(hosts, subject.domainSize.value_or(1)) : 1;
  if (hosts % joined == 0) return planDomain(subject, hosts, joined, depth, nullptr);
  const auto rest = planDomain(subject, hosts, hosts % joined, PlanDepth::Bandwidth, nullptr);
  return planDomain(subject, hosts, joined, depth, &rest);
}

double allReduceAsTrained(const PlanSubject& subject, const Plan& planned) {
  if (planned.hosts % planned.hostsInDomain != 0)
    return planJob(subject, planned.hosts, PlanDepth::Bandwidth).allReduce;
  Plan plan{.fabric = planned.fabric, .hosts = planned.hosts, .hostsInDomain = planned.hostsInDomain};
  Planner(subject, plan, PlanDepth::Bandwidth, &planned).run(nullptr);
  return plan.allReduce;
}

double allReduceOnMoreHosts(const Plan& plan, int hosts, const Release& release) {
  if (!release.tuning.isKnown() || !plan.starts()) return plan.allReduce;
  auto job = plan.job;
  job.ranks = job.ranks / plan.hosts * hosts;
  job.nodes = job.nodes / plan.hosts * hosts;
  const CostModel model(job, release);
  return model.fastest() != nullptr ? model.busBandwidthOf(model.fastest()->sustained) : 0;
}

std::vector<AllReduceTiming> timingsBySize(const Plan& plan, const Release& release) {
  constexpr std::int64_t kLargest = std::int64_t{8} << 30U;
  if (!release.tuning.isKnown()) throw Error("--sizes: the cost model of {} is not known", release.title);
  std::vector<AllReduceTiming> timings;
  if (!plan.starts() || plan.isLoneGpu()) return timings;
  const CostModel model(plan.job, release);
  for (std::int64_t bytes = 8; bytes <= kLargest; bytes *= 2) timings.push_back(model.timingAt(bytes));
  return timings;
}

bool hasJobNetwork(const PlanSubject& subject) {
  return std::ranges::any_of(subject.node.ports, [&](const Port& port) { return port.servesJobs(); });
}

}  // namespace topo
