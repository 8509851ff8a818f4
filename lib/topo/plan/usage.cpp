#include "topo/plan/usage.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace topo {
namespace {

NetUse useOf(const Policy& policy, NodeId gpu, NodeId net, bool sends) {
  using enum NetUse::GpuDirect;
  const auto& nodes = policy.paths().fabric().nodes;
  const auto& path = policy.path(gpu, net);
  const bool isRelayed = sends && path.type == PathType::Pxn;
  const auto hardware = policy.paths().hardware(gpu, net).type;
  // A net never writes through a relay.
  const bool isNearEnough = isRelayed || path.type != PathType::Pxn
                                ? policy.hasGpuDirect(gpu, net)
                                : hardware <= policy.paths().release().settings.gpuDirectLevel;
  const auto gpuDirect = !nodes[gpu].asGpu().gpuDirect   ? NotOnGpu
                         : !nodes[net].asNet().gpuDirect ? NotOnNet
                         : isNearEnough                  ? Yes
                                                         : BeyondLevel;
  if (isRelayed) return {gpu, net, PathType::Pxn, gpuDirect, path.via};
  return {gpu, net, path.type == PathType::P2c ? PathType::P2c : hardware, gpuDirect};
}

IdlePort idleNet(const Policy& whole, NodeId net, bool servesOtherGraphs, double channelSpeed) {
  using enum IdlePort::Reason;
  const auto& fabric = whole.paths().fabric();
  double widest = 0;
  bool isNearest = false;
  bool isDetoured = false;
  for (const auto gpu : whole.gpus()) {
    widest = std::max(widest, whole.paths().hardware(gpu, net).bandwidth);
    isDetoured = isDetoured ||
                 (whole.paths().hardware(gpu, net).type < PathType::Phb && !whole.hasGpuDirect(gpu, net));
    isNearest = isNearest || std::ranges::count(whole.nearestTo(gpu), net) > 0;
  }
  const auto reason = fabric.nodes[net].asNet().isDropped ? SlowerTwin
                      : widest == 0                       ? Unreachable
                      : widest < channelSpeed             ? TooNarrow
                      : isDetoured                        ? NoGpuDirect
                      : servesOtherGraphs                 ? OnlyOtherGraphs
                      : isNearest                         ? NotNeeded
                                                          : Farther;
  return {fabric.labelOf(net), reason, widest, net};
}

}  // namespace

std::vector<std::pair<NodeId, NodeId>> modelEndsOf(const Policy& group, const PlannedGraph& ring) {
  std::vector<std::pair<NodeId, NodeId>> ends;
  std::map<NodeId, int> uses;
  for (const auto net : ring.nets) {
    const auto gpu = std::ranges::min(group.gpus(), {}, [&](NodeId each) {
      return std::pair(group.paths().hardware(each, net).type, uses[each]);
    });
    ++uses[gpu];
    ends.emplace_back(gpu, net);
  }
  return ends;
}

std::vector<NetUse> netUsesOf(const Policy& group, const PlannedGraph& ring) {
  std::vector<NetUse> uses;
  if (ring.nets.empty()) return uses;
  for (const auto& stops : ring.channels) {
    uses.push_back(useOf(group, stops[1], stops.front(), false));
    uses.push_back(useOf(group, stops[stops.size() - 2], stops.back(), true));
  }
  if (ring.origin == PlannedGraph::Origin::Model) {
    for (const auto& [gpu, net] : modelEndsOf(group, ring)) uses.push_back(useOf(group, gpu, net, true));
  }
  const auto identity = [](const NetUse& use) { return std::tuple(use.gpu, use.relay.has_value(), use.net); };
  std::ranges::sort(uses, {}, identity);
  uses.erase(std::unique(uses.begin(), uses.end(),
                         [&](const NetUse& a, const NetUse& b) { return identity(a) == identity(b); }),
             uses.end());
  return uses;
}

std::vector<PairUse> pairUsesOf(const Policy& whole, const std::vector<std::vector<NodeId>>& groups) {
  std::map<NodeId, std::size_t> groupOf;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const auto gpu : groups[group]) groupOf[gpu] = group;
  }
  std::map<std::pair<Transport, PathType>, std::vector<std::pair<NodeId, NodeId>>> pairs;
  auto gpus = whole.gpus();
  std::ranges::stable_sort(gpus, {}, [&](NodeId gpu) {
    const auto& node = whole.paths().fabric().nodes[gpu];
    return std::pair(node.host, node.asGpu().dev);
  });
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    const auto one = gpus[place];
    for (const auto other : std::span(gpus).subspan(place + 1)) {
      const auto transport = groupOf[one] != groupOf[other] ? Transport::Network
                                                            : std::max(whole.transportBetween(one, other),
                                                                       whole.transportBetween(other, one));
      pairs[{transport, whole.paths().hardware(one, other).type}].emplace_back(one, other);
    }
  }
  std::vector<PairUse> uses;
  uses.reserve(pairs.size());
  for (auto& [way, members] : pairs) uses.push_back({way.first, way.second, std::move(members)});
  return uses;
}

std::vector<IdlePort> idlePortsOf(const PlanSubject& subject, const Policy& whole,
                                  const std::vector<const PlannedGraph*>& graphs, double channelSpeed) {
  using enum IdlePort::Reason;
  std::set<NodeId> inRings;
  std::set<NodeId> inOthers;
  for (const auto* graph : graphs)
    (graph->kind == GraphKind::Ring ? inRings : inOthers).insert(graph->nets.begin(), graph->nets.end());
  std::vector<IdlePort> idle;
  for (const auto net : whole.paths().fabric().all(NodeKind::Net)) {
    if (!inRings.contains(net)) idle.push_back(idleNet(whole, net, inOthers.contains(net), channelSpeed));
  }
  const bool hasRdma = std::ranges::any_of(
      whole.nets(), [&](NodeId net) { return whole.paths().fabric().nodes[net].asNet().port != 0; });
  for (const auto& port : subject.node.ports) {
    const auto net = subject.netOf(port);
    if (!port.name || port.isOnRequestOnly || subject.node.nodeOf(port).host != 0 ||
        (net && !subject.fabric.nodes[*net].isRemoved))
      continue;
    idle.push_back({port.label, port.isDown() ? Down : port.isRdma() || !hasRdma ? NotChosen : NotRdma});
  }
  return idle;
}

}  // namespace topo
