#include "topo/plan/search_space.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>
#include <random>
#include <tuple>

namespace topo {
namespace {

Slot slotOf(NodeId node, const std::vector<NodeId>& all) {
  return static_cast<Slot>(std::ranges::find(all, node) - all.begin());
}

bool isSamePort(const Node& one, const Node& other) {
  const auto& a = one.asNet();
  const auto& b = other.asNet();
  // The hosts of a domain may be copies of one, with its GUIDs.
  return &one == &other || (one.host == other.host && a.guid && a.guid == b.guid && a.port == b.port);
}

class SpaceBuilder {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-*): each run must be like the last
  explicit SpaceBuilder(SearchSpace& space)
      : space_(space), policy_(space.policy), nodes_(space.fabric().nodes) {}

  void build() {
    space_.sm = INT_MAX;
    for (const auto gpu : space_.fabric().all(NodeKind::Gpu))
      space_.sm = std::min(space_.sm, smOf(nodes_[gpu], space_.release()).value_or(0));
    for (const auto gpu : policy_.gpus()) addGpu(gpu);
    for (const auto net : policy_.nets()) addNet(net);
    addGpuSwitch();
    for (std::size_t slot = 0; slot < space_.gpus.size(); ++slot) {
      space_.gpus[slot].exits = listNets(std::span(space_.gpus).subspan(slot, 1));
      rankNeighbours(slot);
    }
    space_.entries = listNets(space_.gpus);
    findTypes();
  }

 private:
  void findTypes() {
    auto& types = space_.types;
    for (const auto& gpu : space_.gpus) {
      for (std::size_t other = 0; other < space_.gpus.size(); ++other) {
        if (space_.gpus[other].node != gpu.node || space_.gpus.size() == 1)
          types.betweenGpus.insert(gpu.toGpus[other].type);
      }
      for (const auto& route : gpu.toNets) types.toNets.insert(route.type);
      types.withinHost.insert({gpu.toSwitch.type, gpu.fromSwitch.type});
    }
    types.withinHost.insert(types.betweenGpus.begin(), types.betweenGpus.end());
    types.withNets = types.toNets;
    for (const auto& net : space_.nets) {
      for (const auto& route : net.toGpus) types.withNets.insert(route.type);
    }
  }

  std::uint32_t linkOf(const Hop& hop) {
    auto& known = linksFrom_[hop.from];
    const auto found = std::ranges::find(known, hop, &std::pair<Hop, std::uint32_t>::first);
    if (found != known.end()) return found->second;
    const auto* link = nodes_[hop.from].linkTo(hop.to, hop.kind);
    space_.linkBandwidths.push_back(link != nullptr ? link->bandwidth : 0);
    weights_.push_back(random_());
    return known.emplace_back(hop, space_.linkBandwidths.size() - 1).second;
  }

  std::vector<Route::Toll> tollsOf(const std::vector<Charge>& charges) {
    std::vector<Route::Toll> tolls;
    tolls.reserve(charges.size());
    for (const auto& charge : charges) {
      const auto link = linkOf(charge.hop);
      if (std::ranges::count(tolls, link, &Route::Toll::link) > 0) continue;
      Tariff tariff{};
      for (const auto& [hop, share] : charges)
        tariff.at(static_cast<std::size_t>(share)) += hop == charge.hop ? 1 : 0;
      auto& tariffs = space_.tariffs;
      const auto place = std::ranges::find(tariffs, tariff) - tariffs.begin();
      if (place == std::ssize(tariffs)) tariffs.push_back(tariff);
      tolls.push_back({link, static_cast<std::uint32_t>(place), weights_[link]});
    }
    std::ranges::sort(tolls, {}, [&](const Route::Toll& toll) { return space_.linkBandwidths[toll.link]; });
    return tolls;
  }

  Route routeOf(NodeId from, NodeId to) {
    const auto& path = policy_.path(from, to);
    Route route{space_.release().policy.rankOf(path.type), static_cast<int>(path.hops), path.bandwidth};
    if (from == to || path.type == PathType::Dis) return route;
    route.tolls = tollsOf(chargesOf(policy_, from, to));
    if (space_.rules().countsCardAsHop) {
      for (const auto end : {from, to}) route.hops += nodes_[end].kind == NodeKind::Gpu ? 1 : 0;
      route.hops += path.type == PathType::Pxn ? 2 : 0;
    }
    return route;
  }

  std::vector<Route> routesOf(NodeId from, const std::vector<NodeId>& destinations) {
    std::vector<Route> routes;
    routes.reserve(destinations.size());
    for (const auto to : destinations) routes.push_back(routeOf(from, to));
    return routes;
  }

  void addGpu(NodeId node) {
    SearchSpace::Gpu gpu{node, routesOf(node, policy_.gpus()), routesOf(node, policy_.nets())};
    if (const auto* uplink = space_.fabric().uplinkOf(node))
      gpu.pciLink = {linkOf({node, uplink->to, LinkKind::Pci}), linkOf({uplink->to, node, LinkKind::Pci})};
    space_.gpus.push_back(std::move(gpu));
  }

  void addNet(NodeId node) {
    SearchSpace::Net net{node, nodes_[node].links.front().bandwidth, routesOf(node, policy_.gpus())};
    if (const auto owner = policy_.ownerOf(node)) net.owner = slotOf(*owner, policy_.gpus());
    for (const auto gpu : policy_.nearestTo(node)) net.nearestGpus.push_back(slotOf(gpu, policy_.gpus()));
    const bool heedsRails = space_.rules().heedsRailsAndPlanes;
    const auto& own = nodes_[node].asNet();
    for (const auto exit : policy_.nets()) {
      const auto& other = nodes_[exit].asNet();
      const bool sharesPort = isSamePort(nodes_[node], nodes_[exit]);
      const bool sharesPlane = !heedsRails || !own.plane || !other.plane || own.plane == other.plane;
      const bool sharesRail = heedsRails && own.rail && other.rail ? own.rail == other.rail : sharesPort;
      if (sharesPort) net.samePort.push_back(slotOf(exit, policy_.nets()));
      net.mayExitCrossed.push_back(sharesPlane);
      net.mayExitUncrossed.push_back(sharesPlane && sharesRail);
    }
    space_.nets.push_back(std::move(net));
  }

  void addGpuSwitch() {
    const auto switches = space_.fabric().all(NodeKind::GpuSwitch);
    space_.hasGpuSwitch = !switches.empty();
    if (switches.empty()) return;
    for (auto& gpu : space_.gpus) {
      gpu.toSwitch = routeOf(gpu.node, switches.front());
      gpu.fromSwitch = routeOf(switches.front(), gpu.node);
    }
  }

  void rankNeighbours(std::size_t slot) {
    auto& gpu = space_.gpus[slot];
    const auto count = space_.gpus.size();
    for (std::size_t ahead = 1; ahead < count; ++ahead) {
      const auto other = static_cast<Slot>((slot + ahead) % count);
      if (gpu.toGpus[other].type != PathType::Dis) gpu.neighbours.push_back(other);
    }
    const auto distance = [&](Slot other) {
      return std::pair(-static_cast<int>(gpu.toGpus[other].bandwidth), gpu.toGpus[other].hops);
    };
    std::ranges::stable_sort(gpu.neighbours, {}, distance);
    gpu.asNearAs.resize(count);
    for (const auto one : gpu.neighbours) {
      gpu.reached.set(one);
      for (const auto other : gpu.neighbours) gpu.asNearAs[one][other] = distance(one) == distance(other);
    }
  }

  /// Their preferred nets first, and then the others by the type of the path to them.
  NetList listNets(std::span<const SearchSpace::Gpu> gpus) const {
    NetList list;
    std::vector<bool> isListed(space_.nets.size());
    const auto add = [&](Slot net) {
      if (!isListed[net]) list.nets.push_back(net);
      isListed[net] = true;
    };
    std::vector<std::pair<std::size_t, Slot>> preferred;
    for (const auto& gpu : gpus) {
      std::size_t round = 0;
      for (const auto net : policy_.preferredNets(gpu.node))
        preferred.emplace_back(round++, slotOf(net, policy_.nets()));
    }
    if (space_.rules().listsEntriesInRounds)
      std::ranges::stable_sort(preferred, {}, &std::pair<std::size_t, Slot>::first);
    for (const auto& [round, net] : preferred) add(net);
    for (std::size_t type = 0; type < list.sizeAtLimit.size(); ++type) {
      for (const auto& gpu : gpus) {
        for (std::size_t net = 0; net < gpu.toNets.size(); ++net) {
          if (gpu.toNets[net].type == static_cast<PathType>(type)) add(static_cast<Slot>(net));
        }
      }
      list.sizeAtLimit[type] = list.nets.size();
    }
    return list;
  }

  SearchSpace& space_;
  const Policy& policy_;
  const std::vector<Node>& nodes_;
  std::vector<std::vector<std::pair<Hop, std::uint32_t>>> linksFrom_{nodes_.size()};  ///< by node
  std::vector<std::uint64_t> weights_;                                                ///< by link
  std::mt19937_64 random_;
};

}  // namespace

SearchSpace::SearchSpace(const Policy& given, SearchMode givenMode) : policy(given), mode(givenMode) {
  SpaceBuilder(*this).build();
}

}  // namespace topo
