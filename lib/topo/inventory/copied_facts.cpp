// Carries what no topology file holds from one inventory of a node to another.
#include <algorithm>
#include <map>

#include "topo/inventory/machine_facts.hpp"

namespace topo {
namespace {

template <class Part>
void copyFieldsBeyondFile(Part& own, const Part& known) {
  const auto copy = [](const Field& field, auto& to, const auto& from) {
    if (field.isBeyondFile) to = from;
  };
  visitFields(copy, own, known);
}

void copyAcceleratorFacts(Accelerator& own, const Accelerator& known) {
  copyFieldsBeyondFile(own, known);
  for (auto& link : own.links) {
    const auto same = std::ranges::find(known.links, link.target, &PeerLink::target);
    if (link.technology == LinkTechnology::Xgmi && same != known.links.end())
      link.megabytes = same->megabytes;
  }
}

}  // namespace

void addFactsFrom(Inventory& node, const Inventory& source) {
  const auto keyOf = [](const Device& device) {
    return std::tuple(device.host, device.address,
                      device.accelerator ? device.accelerator->partition : std::nullopt);
  };
  std::map<decltype(keyOf(Device{})), const Device*> devices;
  for (const auto& device : source.devices) devices.emplace(keyOf(device), &device);
  for (auto& device : node.devices) {
    const auto found = devices.find(keyOf(device));
    if (found == devices.end()) continue;
    const auto& known = *found->second;
    copyFieldsBeyondFile(device, known);
    for (const auto index : known.otherPorts) {
      auto port = source.otherPorts[index];
      port.device = device.index;
      port.numaNode = device.numaNode;
      node.otherPorts.push_back(std::move(port));
    }
    if (device.accelerator && known.accelerator)
      copyAcceleratorFacts(*device.accelerator, *known.accelerator);
  }
  std::map<std::pair<std::size_t, std::string>, const Port*> ports;
  for (const auto& port : source.ports) ports.emplace(std::pair(source.nodeOf(port).host, port.label), &port);
  for (auto& port : node.ports) {
    const auto found = ports.find({node.nodeOf(port).host, port.label});
    if (found == ports.end()) continue;
    copyFieldsBeyondFile(port, *found->second);
    port.shownRole = found->second->shownRole;
  }
  for (auto& numaNode : node.numaNodes) {
    for (const auto& known : source.numaNodes) {
      if (known.host == numaNode.host && known.number == numaNode.number)
        copyFieldsBeyondFile(numaNode, known);
    }
  }
  copyFieldsBeyondFile(node, source);
  const auto shaped = [](auto& each) {
    return std::tie(each.source, each.sockets, each.bridges, each.peerMemory, each.unknownAccelerators);
  };
  shaped(node) = shaped(source);
  if (node.bridges)
    std::erase_if(*node.bridges,
                  [&](const Bridge& bridge) { return node.deviceAt(bridge.accelerator) == nullptr; });
  node.derive();
}

}  // namespace topo
