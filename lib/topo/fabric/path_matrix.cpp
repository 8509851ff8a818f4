#include "topo/fabric/path_matrix.hpp"

#include <algorithm>
#include <map>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Hands out a fabric's nodes by name. An inventory and a fabric list the bearers of one name in the same
/// order.
class NodesByName {
 public:
  NodesByName(const Fabric& fabric, std::initializer_list<NodeKind> kinds) {
    for (const auto kind : kinds) {
      for (const auto id : fabric.all(kind)) {
        const auto& node = fabric.nodes[id];
        // The inventory has one port for all the copies of a net that a dump repeats.
        const auto [first, end] = nodes_.equal_range(node.name);
        const bool isCopy =
            node.shadowed && first != end && fabric.nodes[std::prev(end)->second].address == node.address;
        if (!isCopy) nodes_.emplace(node.name, id);
      }
    }
  }

  std::optional<NodeId> take(std::string_view name) {
    const auto found = nodes_.lower_bound(name);
    if (found == nodes_.end() || found->first != name) return std::nullopt;
    return nodes_.extract(found).mapped();
  }

 private:
  std::multimap<std::string_view, NodeId> nodes_;
};

}  // namespace

PathMatrix::PathMatrix(const Inventory& inventory, Fabric fabric, const Release& release, PathStage stage)
    : inventory_(inventory),
      fabric_(std::move(fabric)),
      paths_(fabric_, release),

      endpointOfDevice_(inventory.devices.size()) {
  if (stage == PathStage::AfterPolicy) policy_.emplace(paths_);
  findAccelerators();
  findNets();
}

void PathMatrix::findAccelerators() {
  NodesByName nodes(fabric_, {NodeKind::Gpu, NodeKind::Npu});
  for (const auto& device : inventory_.devices) {
    const auto node = device.number && !device.isOnRequestOnly ? nodes.take(device.address) : std::nullopt;
    if (!node) continue;
    const auto host = inventory_.hosts.size() > 1 ? fmt::format("{}/", device.host) : "";
    accelerators_.push_back(
        {*node, &device, nullptr, fmt::format("{}{}{}", host, nameOf(device.kind), *device.number)});
  }
  std::ranges::sort(accelerators_, {}, [](const Endpoint& each) {
    return std::tuple(each.device->kind, each.device->host, each.device->number);
  });
  for (const auto& endpoint : accelerators_) endpointOfDevice_[endpoint.device->index] = &endpoint;
}

void PathMatrix::findNets() {
  NodesByName nodes(fabric_, {NodeKind::Net});
  for (const auto& port : inventory_.ports) {
    if (port.isOnRequestOnly || (port.isDown() && !port.libraryNumber)) continue;
    if (const auto node = nodes.take(port.name.value_or("")))
      nets_.push_back({*node, inventory_.deviceOf(port), &port, port.label});
  }
  for (const auto& device : inventory_.devices) {
    const auto node =
        device.kind == DeviceKind::Nic && device.ports.empty() ? nodes.take(device.address) : std::nullopt;
    if (node) nets_.push_back({*node, &device, nullptr, device.address});
  }
  if (policy_) std::erase_if(nets_, [&](const Endpoint& net) { return node(net).asNet().isDropped; });
  const auto group = [&](const Endpoint& net) {
    return std::tuple(!servesJobs(net), node(net).host, net.port == nullptr);
  };
  std::ranges::stable_sort(nets_, [&](const Endpoint& a, const Endpoint& b) {
    if (group(a) != group(b)) return group(a) < group(b);
    return a.port == nullptr ? a.device->id < b.device->id : naturalLess(a.label, b.label);
  });
}

bool PathMatrix::servesJobs(const Endpoint& net) const {
  return net.port != nullptr ? net.port->servesJobs() : inventory_.servesJobs(*net.device);
}

const PathMatrix::Endpoint* PathMatrix::find(std::string_view name) const {
  const auto id = BusId::parseTyped(name);
  for (const auto* endpoints : {&accelerators_, &nets_}) {
    for (const auto& each : *endpoints) {
      if (each.label == name || (id && each.device != nullptr && each.device->id == id)) return &each;
    }
  }
  return nullptr;
}

Path PathMatrix::between(const Endpoint& accelerator, const Endpoint& other) const {
  return policy_ ? policy_->path(accelerator.node, other.node)
                 : paths_.hardware(accelerator.node, other.node);
}

std::string_view PathMatrix::typeName(const Endpoint& accelerator, PathType type) const {
  return type == PathType::Nvl && node(accelerator).kind == NodeKind::Npu ? "HCCS"
                                                                          : nameOf(type, paths_.release());
}

std::vector<const PathMatrix::Endpoint*> PathMatrix::nearestNets(const Endpoint& accelerator) const {
  auto nearest = nearestNets(accelerator, [&](const Endpoint& net) { return servesJobs(net); });
  return nearest.empty() ? nearestNets(accelerator, [](const Endpoint& /*any*/) { return true; }) : nearest;
}

std::vector<const PathMatrix::Endpoint*> PathMatrix::nearestNets(
    const Endpoint& accelerator, const std::function<bool(const Endpoint&)>& fits) const {
  std::vector<const Endpoint*> nearest;
  Path best;
  for (const auto& net : nets_) {
    if (!fits(net)) continue;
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
