#include "topo/fabric/fabric.hpp"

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
    if (nodes[id].kind == kind) ids.push_back(id);
  }
  return ids;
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
