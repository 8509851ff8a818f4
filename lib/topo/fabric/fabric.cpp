#include "topo/fabric/fabric.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/fabric/builder.hpp"
#include "topo/inventory/topology_writer.hpp"

namespace topo {

const Link* Node::linkTo(NodeId other, LinkKind linkKind) const {
  const auto found = std::find_if(links.begin(), links.end(), [&](const auto& link) {
    return link.to == other && link.kind == linkKind;
  });
  return found == links.end() ? nullptr : &*found;
}

std::vector<NodeId> Fabric::all(NodeKind kind) const {
  std::vector<NodeId> ids;
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].kind == kind && !nodes[id].isRemoved) ids.push_back(id);
  }
  if (kind == NodeKind::Net) std::ranges::sort(ids, {}, [&](NodeId id) { return placeOf(id); });
  return ids;
}

std::tuple<NodeId, bool, int> Fabric::placeOf(NodeId id) const {
  const auto* net = std::get_if<NetTraits>(&nodes[id].traits);
  if (net == nullptr || !net->follows) return {id, false, 0};
  return {*net->follows, true, net->dev.value_or(0)};
}

const Link* Fabric::uplinkOf(NodeId id) const {
  // A parent is built before its children, and a link between two switches has no limit.
  const auto& links = nodes[id].links;
  const auto found = std::ranges::find_if(links, [&](const Link& link) {
    return link.kind == LinkKind::Pci && link.to < id && link.bandwidth < kLocalBandwidth;
  });
  return found == links.end() ? nullptr : &*found;
}

std::vector<NodeId> Fabric::membersOf(NodeId net) const {
  std::vector<NodeId> members{net};
  const auto& absorbed = nodes[net].asNet().absorbed;
  members.insert(members.end(), absorbed.begin(), absorbed.end());
  return members;
}

std::string Fabric::labelOf(NodeId id) const {
  const auto& node = nodes[id];
  const auto host = node.host > 0 ? fmt::format("{}/", node.host) : "";
  if (node.kind == NodeKind::Gpu && node.asGpu().dev) return fmt::format("{}GPU{}", host, *node.asGpu().dev);
  if (node.kind != NodeKind::Net) return node.describe();
  std::string label;
  for (const auto member : membersOf(id)) {
    const auto& name = nodes[member].name;
    label += (label.empty() ? "" : "+") + (name.empty() ? fmt::format("NET{}", nodes[member].address) : name);
  }
  return host + label;
}

std::string Node::describe() const {
  switch (kind) {
    case NodeKind::Cpu: return "NUMA node " + name;
    case NodeKind::Switch: return describeDevice(DeviceKind::Switch, name);
    case NodeKind::Gpu: return describeDevice(DeviceKind::Gpu, name);
    case NodeKind::Npu: return describeDevice(DeviceKind::Npu, name);
    case NodeKind::Nic: return describeDevice(DeviceKind::Nic, name);
    case NodeKind::Net: return "net " + name;
    case NodeKind::GpuSwitch: break;
  }
  return "the GPU switch";
}

Fabric buildFabric(const Outline& outline, const Release& release, const Merge& merge, Findings& findings) {
  return FabricBuilder(release, merge, findings).build(outline);
}

Fabric fabricOf(const Outline& topology, const Release& release) {
  Findings ignored;
  return buildFabric(topology, release, Merge::asDescribed(topology), ignored);
}

Fabric fabricOf(const Inventory& node, const Release& release) {
  const auto topology = topologyOf(node, release.nodeOfUnplacedDevices);
  return fabricOf(Outline(topology), release);
}

Fabric fabricOf(const MergedTopology& merged, const Release& release) {
  Findings ignored;
  return buildFabric(merged.outline, release, merged.ofOutline, ignored);
}

}  // namespace topo
