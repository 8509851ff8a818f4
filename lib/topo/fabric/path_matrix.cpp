#include "topo/fabric/path_matrix.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

PathMatrix::PathMatrix(const Outline& outline, const Release& release, bool policy)
    : fabric_(fabricToShow(outline, release)), paths_(fabric_, release), policy_(policy) {
  for (const auto& [kind, nodeKind] :
       {std::pair(DeviceKind::Gpu, NodeKind::Gpu), std::pair(DeviceKind::Npu, NodeKind::Npu)}) {
    std::map<const Element*, NodeId> built;
    for (const auto id : fabric_.all(nodeKind)) built.emplace(fabric_.nodes[id].element, id);
    for (const auto& [pci, number] : numberedDevices(outline, kind)) {
      const auto found = built.find(pci);
      if (found != built.end())
        accelerators_.push_back({found->second, number, fmt::format("{}{}", nameOf(kind), number)});
    }
  }
  for (const auto id : fabric_.all(NodeKind::Net)) nets_.push_back({id, 0, fabric_.nameOf(id)});
  std::stable_sort(nets_.begin(), nets_.end(), [&](const auto& a, const auto& b) {
    const auto& x = *node(a).element;
    const auto& y = *node(b).element;
    if (x.tag != y.tag) return x.tag == Tag::Net;
    return x.tag == Tag::Pci ? busIdOf(x) < busIdOf(y) : naturalLess(a.label, b.label);
  });
}

Path PathMatrix::between(const Endpoint& accelerator, const Endpoint& other) const {
  return policy_ ? paths_.afterPolicy(accelerator.node, other.node)
                 : paths_.hardware(accelerator.node, other.node);
}

std::string_view PathMatrix::typeName(const Endpoint& accelerator, PathType type) const {
  return type == PathType::Nvl && node(accelerator).kind == NodeKind::Npu ? "HCCS"
                                                                          : nameOf(type, paths_.release());
}

std::vector<const PathMatrix::Endpoint*> PathMatrix::nearestNets(const Endpoint& accelerator) const {
  std::vector<const Endpoint*> nearest;
  Path best;
  for (const auto& net : nets_) {
    const auto path = between(accelerator, net);
    if (path.isNearerThan(best)) {
      best = path;
      nearest.clear();
    }
    if (path.type != PathType::Dis && !best.isNearerThan(path)) nearest.push_back(&net);
  }
  return nearest;
}

}  // namespace topo
