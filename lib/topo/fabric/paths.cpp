#include "topo/fabric/paths.hpp"

#include <algorithm>
#include <utility>

namespace topo {
namespace {

PathType typeOfHop(const Release& release, const Node& from, const Node& to, LinkKind kind,
                   const Path& sofar) {
  switch (kind) {
    case LinkKind::Net: return PathType::Loc;
    case LinkKind::Sys: return PathType::Sys;
    case LinkKind::C2c: return release.hasC2cPath ? PathType::C2c : PathType::Nvl;
    case LinkKind::GpuLink:
      return from.kind == NodeKind::Gpu && sofar.type == PathType::Nvl ? PathType::Nvb : PathType::Nvl;
    case LinkKind::Pci: break;
  }
  if (from.kind == NodeKind::Cpu || to.kind == NodeKind::Cpu) return PathType::Phb;
  return from.kind == NodeKind::Switch && to.kind == NodeKind::Switch ? PathType::Pxb : PathType::Pix;
}

bool replaces(PathChoice choice, const Path& offered, const Path& held) {
  if (choice == PathChoice::FewestHops) {
    return (held.bandwidth == 0 || offered.hops <= held.hops) && offered.bandwidth > held.bandwidth;
  }
  return offered.isNearerThan(held) || (!held.isNearerThan(offered) && offered.hops < held.hops);
}

}  // namespace

const Path& Paths::hardware(NodeId from, NodeId to) const {
  if (const auto* found = fabric_.nodes[to].kind == NodeKind::Net ? findPathToNet(from, to) : nullptr)
    return *found;
  auto [entry, isNew] = byDestination_.try_emplace(to);
  if (isNew) entry->second = pathsTo(to);
  return entry->second[from];
}

const Path* Paths::findPathToNet(NodeId from, NodeId net) const {
  static constexpr Path kNoPath;
  if (!trunk_) trunk_.emplace(fabric_);
  if (trunk_->isRepeated(fabric_.nodes[net])) return nullptr;
  const auto [entry, isNew] = byNet_.try_emplace(net);
  auto& paths = entry->second;
  if (isNew) {
    scratch_.resize(fabric_.nodes.size());
    auto reached = growFrom(net, scratch_, &*trunk_);
    std::ranges::sort(reached);
    reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
    paths.reserve(reached.size());
    for (const auto id : reached) paths.emplace_back(id, std::exchange(scratch_[id], kNoPath));
  }
  const auto found = std::ranges::lower_bound(paths, from, {}, &PathsToNet::value_type::first);
  if (found != paths.end() && found->first == from) return &found->second;
  return trunk_->isInDeadEnd(from) ? nullptr : &kNoPath;
}

std::vector<Path> Paths::pathsTo(NodeId destination) const {
  const auto& nodes = fabric_.nodes;
  const auto& wanted = nodes[destination];
  std::vector<Path> paths(nodes.size());
  if (wanted.shadowed) return paths;
  growFrom(destination, paths);
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].kind != wanted.kind || nodes[id].host != wanted.host || nodes[id].address != wanted.address)
      continue;
    if (wanted.kind == NodeKind::Gpu) paths[id] = {PathType::Loc, kLocalBandwidth};
    // The library files the paths to a net under its dev, so those to a repeat compete with the first's.
    if (nodes[id].shadowed) growFrom(id, paths);
  }
  return paths;
}

/// Breadth first from the destination, with the bandwidths of the links that lead away from it.
std::vector<NodeId> Paths::growFrom(NodeId destination, std::vector<Path>& paths, const Trunk* trunk) const {
  const auto& nodes = fabric_.nodes;
  paths[destination] = {PathType::Loc, kLocalBandwidth};
  std::vector<NodeId> queue{destination};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const auto id = queue[head];
    const auto& node = nodes[id];
    const auto sofar = paths[id];
    const bool isRelay = id != destination && (node.kind == NodeKind::Gpu || node.kind == NodeKind::Npu);
    if (isRelay && (!release_.gpusRelay || release_.settings.disablesNvb || node.kind == NodeKind::Npu ||
                    sofar.hops > 1))
      continue;
    auto links = trunk != nullptr ? trunk->linksOf(id) : std::span(node.links);
    // The first of equal paths stays, and these releases scan a GPU's uplink last even if it is its widest
    // link.
    std::vector<Link> uplinkLast;
    if (id == destination && node.kind == NodeKind::Gpu && release_.gpusRelay &&
        release_.pathChoice == PathChoice::FewestHops) {
      uplinkLast.assign(links.begin(), links.end());
      std::stable_partition(uplinkLast.begin(), uplinkLast.end(),
                            [](const Link& link) { return link.kind != LinkKind::Pci; });
      links = uplinkLast;
    }
    for (const auto& link : links) {
      if (isRelay && (link.kind != LinkKind::GpuLink || nodes[link.to].kind != NodeKind::Gpu)) continue;
      const Path offered{std::max(sofar.type, typeOfHop(release_, node, nodes[link.to], link.kind, sofar)),
                         std::min(sofar.bandwidth, link.bandwidth), sofar.hops + 1, id, link.kind};
      if (!replaces(release_.pathChoice, offered, paths[link.to])) continue;
      paths[link.to] = offered;
      queue.push_back(link.to);
    }
  }
  return queue;
}

std::vector<Hop> Paths::route(NodeId from, NodeId to, const Path& path) const {
  std::vector<Hop> hops;
  for (const auto target : {path.via.value_or(to), to}) {
    while (hardware(from, target).hops > 0 && hops.size() < 2 * fabric_.nodes.size()) {
      const auto& step = hardware(from, target);
      hops.push_back({from, step.next, step.nextKind});
      from = step.next;
    }
  }
  return hops;
}

}  // namespace topo
