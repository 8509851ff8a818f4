#include "topo/fabric/fabric.hpp"

#include <algorithm>

#include "topo/fabric/builder.hpp"
#include "topo/xml/meaning.hpp"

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

std::string Fabric::nameOf(NodeId id) const {
  const auto& node = nodes[id];
  if (node.element == nullptr) return "the GPU switch";
  if (node.element->tag == Tag::Net) return netName(*node.element);
  const bool isEndpoint =
      node.kind == NodeKind::Gpu || node.kind == NodeKind::Npu || node.kind == NodeKind::Net;
  return isEndpoint ? std::string(node.element->text(Key::BusId)) : describe(*node.element);
}

Fabric buildFabric(const Outline& outline, const Release& release, const Merge& merge, Findings& findings) {
  return FabricBuilder(release, merge, findings).build(outline);
}

Fabric fabricToShow(const Outline& outline, const Release& release) {
  Findings ignored;
  const auto merge = Merge::everything(outline);
  return FabricBuilder(release, merge, ignored, FabricBuilder::Purpose::Show).build(outline);
}

}  // namespace topo
