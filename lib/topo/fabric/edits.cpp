#include "topo/fabric/edits.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topo {
namespace {

/// The RDMA nets of each adapter on the bus, in order. The functions of one device are one adapter.
std::vector<std::vector<NodeId>> portsByAdapter(const Fabric& fabric) {
  constexpr std::size_t kMostFused = 8;
  std::vector<std::vector<NodeId>> adapters;
  std::map<std::pair<std::uint32_t, BusId>, std::size_t> places;
  for (const auto id : fabric.all(NodeKind::Net)) {
    const auto& net = fabric.nodes[id];
    const auto& nic = fabric.nodes[net.adapter()];
    if (nic.address == kCpuNicAddress || net.shadowed || net.asNet().port == 0 || net.asNet().isDropped)
      continue;
    const auto [entry, isNew] =
        places.try_emplace({nic.host, BusId::fromNumber(nic.address).firstFunction()}, adapters.size());
    if (isNew) adapters.emplace_back();
    if (adapters[entry->second].size() < kMostFused) adapters[entry->second].push_back(id);
  }
  return adapters;
}

void fuse(Fabric& fabric, const std::vector<NodeId>& ports, int dev) {
  auto& nodes = fabric.nodes;
  const auto fused = ports.front();
  auto traits =
      nodes[std::ranges::min(ports, {}, [&](NodeId port) { return nodes[port].asNet().dev; })].asNet();
  traits.dev = dev;
  double bandwidth = 0;
  for (const auto port : ports) {
    bandwidth += nodes[port].links.front().bandwidth;
    traits.isSpeedKnown = traits.isSpeedKnown && nodes[port].asNet().isSpeedKnown;
    if (port == fused) continue;
    removeNode(fabric, port);
    traits.absorbed.push_back(port);
  }
  nodes[fused].traits = traits;
  setBandwidth(fabric, fused, nodes[fused].adapter(), LinkKind::Net, bandwidth);
}

}  // namespace

void removeNode(Fabric& fabric, NodeId id) {
  auto& node = fabric.nodes[id];
  node.isRemoved = true;
  for (const auto& link : std::vector(node.links)) {
    const auto* uplink = fabric.uplinkOf(link.to);
    const bool isBehind =
        (node.kind == NodeKind::Nic && link.kind == LinkKind::Net) || (uplink != nullptr && uplink->to == id);
    if (isBehind) removeNode(fabric, link.to);
    setBandwidth(fabric, id, link.to, link.kind, 0);
  }
}

void setBandwidth(Fabric& fabric, NodeId one, NodeId other, LinkKind kind, double bandwidth) {
  for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
    auto& links = fabric.nodes[from].links;
    for (auto& link : links) {
      if (link.to == to && link.kind == kind) link.bandwidth = bandwidth;
    }
    if (bandwidth == 0)
      std::erase_if(links, [&, far = to](const Link& link) { return link.to == far && link.kind == kind; });
    std::ranges::stable_sort(links, std::greater(), &Link::bandwidth);
  }
}

void fusePorts(Fabric& fabric, const Release& release) {
  const auto& settings = release.settings;
  if (!release.search.fusesPorts || !settings.mergesPorts ||
      settings.mergeLevel == Settings::MergeLevel::None)
    return;
  std::int64_t freeDev = 0;
  for (const auto& node : fabric.nodes) {
    if (node.kind == NodeKind::Net)
      freeDev = std::max(freeDev, std::int64_t{node.asNet().dev.value_or(-1)} + 1);
  }
  for (const auto& ports : portsByAdapter(fabric)) {
    if (ports.size() > 1) fuse(fabric, ports, static_cast<int>(freeDev++));
  }
}

}  // namespace topo
