#include "topo/fabric/policy.hpp"

#include <algorithm>
#include <bit>

namespace topo {
namespace {

/// The low bits of `number` that count up to `size`, a power of two, in reverse order.
std::size_t mirrored(std::size_t number, std::size_t size) {
  std::size_t mirror = 0;
  for (std::size_t bit = 1; bit < size; bit *= 2) mirror = mirror * 2 + ((number & bit) != 0 ? 1 : 0);
  return mirror;
}

}  // namespace

Participants Participants::in(const Fabric& fabric) {
  Participants all{fabric.all(NodeKind::Gpu), fabric.all(NodeKind::Net)};
  std::erase_if(all.nets, [&](NodeId net) { return fabric.nodes[net].asNet().isDropped; });
  return all;
}

Policy::Policy(const Paths& paths, Participants participants)
    : paths_(paths),
      release_(paths.release()),
      nodes_(paths.fabric().nodes),
      gpus_(std::move(participants.gpus)),
      nets_(std::move(participants.nets)) {
  for (const auto gpu : gpus_) homes_[gpu] = findHome(gpu);
  const auto& settings = release_.settings;
  detourGpuPairs();
  if (release_.policy.prefersFasterNets && !settings.disablesNetWithinHost) preferFasterNets();
  if (release_.policy.p2cNets != PolicyRules::P2cNets::None) promoteNetsBehindC2c();

  const bool usesPxn = !settings.disablesPxn.value_or(!isPxnOnByDefault(participants.hosts)) &&
                       (settings.readsByGpuDirect || !release_.policy.pxnNeedsGpuDirect);
  for (const auto net : nets_) {
    const bool mayRelay =
        usesPxn && (!release_.policy.pxnNeedsGpuDirect ||
                    std::ranges::any_of(gpus_, [&](NodeId gpu) { return hasGpuDirect(gpu, net); }));
    // The owner is judged on the paths as rewritten so far.
    auto owner = mayRelay ? ownerOf(net) : std::nullopt;
    for (const auto gpu : gpus_) {
      const auto changesBefore = changesOfNearest_;
      if (owner) relayThroughOwner(gpu, net, *owner);
      const bool isDetoured = detourWithoutGpuDirect(gpu, net);
      if (!mayRelay || changesOfNearest_ == changesBefore) continue;
      // A relay changes only that GPU's own preferences, which count only if it could be the owner.
      if (isDetoured || std::ranges::binary_search(nearestTo(net), gpu)) owner = ownerOf(net);
    }
  }
}

bool Policy::isPxnOnByDefault(int hosts) const {
  for (const auto& [architecture, ranks] : release_.policy.pxnThresholds) {
    if (!gpus_.empty() && nodes_[gpus_.front()].asGpu().architecture.starts_with(architecture))
      return hosts * std::ssize(gpus_) >= ranks;
  }
  return false;
}

/// The less, the nearer: the greatest bandwidth, and then the best type.
std::pair<double, PathType> Policy::distanceOf(const Path& path) const {
  return {-path.bandwidth, release_.policy.rankOf(path.type)};
}

/// `nodes` are of one kind, and in the library's order.
std::size_t Policy::placeFor(NodeId node, const std::vector<NodeId>& nodes) const {
  const auto placeOf = [&](NodeId id) { return paths_.fabric().placeOf(id); };
  return static_cast<std::size_t>(std::ranges::lower_bound(nodes, placeOf(node), {}, placeOf) -
                                  nodes.begin());
}

void Policy::rewrite(NodeId from, NodeId to, const Path& rewritten) {
  rewritten_[{from, to}] = rewritten;
  const auto known = nearest_.find(from);
  if (known == nearest_.end() || nodes_[from].kind == nodes_[to].kind) return;
  // Only this one node can join or leave the nearest.
  auto& [least, nodes] = known->second;
  const auto own = distanceOf(rewritten);
  const auto place = nodes.begin() + static_cast<std::ptrdiff_t>(placeFor(to, nodes));
  const bool wasNearest = place != nodes.end() && *place == to;
  if (wasNearest ? own == least : own > least) return;
  ++changesOfNearest_;
  if (own < least || rewritten.type == PathType::Dis || (wasNearest && nodes.size() == 1)) {
    nearest_.erase(known);
  } else if (wasNearest) {
    nodes.erase(place);
  } else {
    nodes.insert(place, to);
  }
}

const std::vector<NodeId>& Policy::nearestTo(NodeId from) const {
  const auto [entry, isNew] = nearest_.try_emplace(from);
  if (isNew) entry->second = nearest(from, nodes_[from].kind == NodeKind::Gpu ? nets_ : gpus_);
  return entry->second.nodes;
}

const Path& Policy::path(NodeId from, NodeId to) const {
  const auto found = rewritten_.find({from, to});
  return found != rewritten_.end() ? found->second : paths_.hardware(from, to);
}

void Policy::detourGpuPairs() {
  const auto level = p2pLevel();
  for (const auto from : gpus_) {
    for (const auto to : gpus_) {
      const auto type = path(from, to).type;
      if (type > level && type != PathType::Dis) rewrite(from, to, throughHome(from, to, to));
    }
  }
}

void Policy::preferFasterNets() {
  std::map<NodeId, double> bestNearNet;
  for (const auto gpu : gpus_) {
    for (const auto net : nets_) {
      if (path(gpu, net).type <= PathType::Pxb)
        bestNearNet[gpu] = std::max(bestNearNet[gpu], path(gpu, net).bandwidth);
    }
  }
  for (const auto from : gpus_) {
    for (const auto to : gpus_) {
      auto between = path(from, to);
      if (from == to || between.type == PathType::Nvb ||
          std::min(bestNearNet[from], bestNearNet[to]) <= between.bandwidth)
        continue;
      if (between.type != PathType::Dis) between.type = PathType::Net;
      rewrite(from, to, between);
    }
  }
}

void Policy::promoteNetsBehindC2c() {
  using enum PolicyRules::P2cNets;
  const auto which = release_.policy.p2cNets;
  for (const auto gpu : gpus_) {
    if (path(gpu, homes_.at(gpu)).type != PathType::C2c) continue;
    for (const auto net : which == NearestOfHome ? nearest(gpu, nets_).nodes : nets_) {
      const auto through = which == AllThroughCpu ? path(gpu, net) : path(net, homes_.at(gpu));
      if (through.type != PathType::Phb) continue;
      for (const auto& ends : {std::pair(gpu, net), std::pair(net, gpu)}) {
        auto promoted = path(ends.first, ends.second);
        promoted.type = std::min(promoted.type, PathType::P2c);
        rewrite(ends.first, ends.second, promoted);
      }
    }
  }
}

void Policy::relayThroughOwner(NodeId gpu, NodeId net, NodeId owner) {
  if (owner == gpu || nodes_[owner].host != nodes_[gpu].host || path(owner, gpu).type > PathType::Nvl) return;
  const auto& own = path(gpu, net);
  const auto& onward = path(owner, net);
  if (onward.type > release_.policy.worstPathOfRelay ||
      (release_.policy.pxnNeedsGpuDirect && !hasGpuDirect(owner, net)))
    return;
  if (onward.bandwidth <= own.bandwidth && own.type < release_.policy.bestPathRelayed) return;
  const auto& toOwner = path(gpu, owner);
  rewrite(gpu, net,
          {.type = PathType::Pxn,
           .bandwidth = std::min(toOwner.bandwidth, onward.bandwidth),
           .hops = toOwner.hops + onward.hops,
           .via = owner});
}

bool Policy::detourWithoutGpuDirect(NodeId gpu, NodeId net) {
  if (path(gpu, net).type >= PathType::Phb || hasGpuDirect(gpu, net)) return false;
  rewrite(gpu, net, throughHome(gpu, gpu, net));
  rewrite(net, gpu, throughHome(net, gpu, gpu));
  return true;
}

PathType Policy::p2pLevel() const {
  const auto& settings = release_.settings;
  if (nodes_.empty()) return PathType::Loc;
  const auto make = nodes_.front().asCpu().make;
  const bool crossesCpus = release_.policy.p2pCrossesCpus
                               ? make != CpuMake::Intel && make != CpuMake::Arm && make != CpuMake::Zhaoxin
                               : make == CpuMake::Amd && paths_.fabric().all(NodeKind::Gpu).size() <= 2;
  if (release_.policy.fixesP2pLevelWithinCpu && !crossesCpus) return PathType::Pxb;
  if (settings.disablesP2p) return PathType::Loc;
  return settings.p2pLevel.value_or(crossesCpus ? PathType::Sys : PathType::Pxb);
}

Transport Policy::transportBetween(NodeId from, NodeId to) const {
  const auto& between = path(from, to);
  if (between.type >= PathType::Net) return Transport::Network;
  return between.via ? Transport::HostMemory : Transport::P2p;
}

void Policy::narrowWithStalePaths(std::vector<NodeId> nets) {
  for (const auto gpu : gpus_) {
    // Backwards, since a net moves forward in the list: no path is read after it has been replaced.
    for (auto place = nets.size(); place-- > 0;) rewrite(gpu, nets[place], Path(path(gpu, nets_[place])));
  }
  nets_ = std::move(nets);
  nearest_.clear();
}

bool Policy::hasGpuDirect(NodeId gpu, NodeId net, PathType level) const {
  const auto& own = path(gpu, net);
  auto type = own.type == PathType::Pxn ? path(*own.via, net).type : own.type;
  if (type == PathType::P2c && release_.policy.judgesP2cAsC2c) type = PathType::C2c;
  return nodes_[gpu].asGpu().gpuDirect && nodes_[net].asNet().gpuDirect && type <= level;
}

/// A detour through the home of `gpu`.
Path Policy::throughHome(NodeId from, NodeId gpu, NodeId to) const {
  const auto home = homes_.at(gpu);
  const auto& first = paths_.hardware(from, home);
  const auto& second = paths_.hardware(home, to);
  const auto [better, worse] = std::minmax(first.type, second.type);
  const bool isP2c = release_.policy.detourMayBeP2c && better == PathType::C2c && worse == PathType::Phb;
  return {.type = isP2c ? PathType::P2c : worse,
          .bandwidth = std::min(first.bandwidth, second.bandwidth),
          .hops = first.hops + second.hops,
          .via = home};
}

Policy::Nearest Policy::nearest(NodeId from, const std::vector<NodeId>& candidates) const {
  Nearest found{distanceOf(Path())};
  for (const auto candidate : candidates) {
    const auto own = distanceOf(path(from, candidate));
    if (own < found.distance) found = {own};
    if (own == found.distance && own.second != PathType::Dis) found.nodes.push_back(candidate);
  }
  return found;
}

NodeId Policy::findHome(NodeId gpu) const {
  auto cpus = paths_.fabric().all(NodeKind::Cpu);
  std::erase_if(cpus, [&](NodeId cpu) { return path(gpu, cpu).type == PathType::Dis; });
  if (release_.policy.home == PolicyRules::Home::Nearest) cpus = nearest(gpu, cpus).nodes;
  return cpus.empty() ? nodes_[gpu].cpu
                      : std::ranges::min(cpus, {}, [&](NodeId cpu) { return path(gpu, cpu).hops; });
}

Policy::Share Policy::shareOf(NodeId gpu) const {
  const auto& nets = nearestTo(gpu);
  const auto& rivals = nets.empty() ? nets : nearestTo(nets.front());
  if (rivals.empty()) return {};
  const auto placeAmong = [&](const std::vector<NodeId>& all) {
    return static_cast<std::size_t>(std::ranges::binary_search(all, gpu)
                                        ? std::ranges::lower_bound(all, gpu) - all.begin()
                                        : std::ssize(all));
  };
  const auto dev = nodes_[gpu].asGpu().dev;
  const auto share = release_.policy.share;
  auto start = dev ? static_cast<std::size_t>(*dev) : placeAmong(gpus_);
  if (share == PolicyRules::Share::PlaceAmongRivals) start = placeAmong(rivals);
  if (share != PolicyRules::Share::Dev) start %= rivals.size();
  if (std::has_single_bit(nets.size())) start = mirrored(start, nets.size());
  return {start % nets.size(), (nets.size() + rivals.size() - 1) / rivals.size()};
}

std::vector<NodeId> Policy::preferredNets(NodeId gpu) const {
  auto [next, count] = shareOf(gpu);
  const auto& nets = nearestTo(gpu);
  std::vector<NodeId> preferred(count);
  for (auto& net : preferred) net = nets[next++ % nets.size()];
  return preferred;
}

std::optional<NodeId> Policy::ownerOf(NodeId net) const {
  std::optional<NodeId> owner;
  auto earliest = SIZE_MAX;
  for (const auto gpu : nearestTo(net)) {
    const auto& nets = nearestTo(gpu);
    const auto found = placeFor(net, nets);
    if (found == nets.size() || nets[found] != net) continue;
    const auto share = shareOf(gpu);
    const auto place = (found + nets.size() - share.start) % nets.size();
    if (place >= share.count || place >= earliest) continue;
    earliest = place;
    owner = gpu;
  }
  return owner;
}

}  // namespace topo
