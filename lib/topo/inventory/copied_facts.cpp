// Carries what no topology file holds from one inventory of a node to another.
#include <algorithm>
#include <map>

#include "topo/inventory/machine_facts.hpp"

namespace topo {
namespace {

void copyAcceleratorFacts(Accelerator& own, const Accelerator& known) {
  const auto facts = [](auto& each) {
    return std::tie(each.renderNode, each.deviceMinor, each.runtimeOrder, each.linksPresent, each.linksUp,
                    each.supportsP2p, each.isBusy, each.fabric, each.clique);
  };
  facts(own) = facts(known);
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
    const auto facts = [](auto& each) {
      return std::tie(each.trainedLink, each.model, each.hasDriver, each.driver, each.firmware,
                      each.computeMode, each.memoryMode, each.iommu, each.memoryErrors, each.busErrors,
                      each.availability, each.isAsleep);
    };
    facts(device) = facts(known);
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
    const auto facts = [](auto& each) {
      return std::tie(each.number, each.linkLayer, each.isUp, each.shownRole, each.canBeOpened,
                      each.awaitsManager, each.members, each.saturatedCounters);
    };
    if (found != ports.end()) facts(port) = facts(*found->second);
  }
  const auto facts = [](auto& each) {
    return std::tie(each.source, each.sockets, each.bridges, each.peerMemory, each.unknownAccelerators,
                    each.isGuest, each.kernel, each.library, each.libraryPath, each.hidesDevices,
                    each.guessesLinks, each.failedSources, each.unreadFiles);
  };
  facts(node) = facts(source);
  if (node.bridges)
    std::erase_if(*node.bridges,
                  [&](const Bridge& bridge) { return node.deviceAt(bridge.accelerator) == nullptr; });
  node.derive();
}

}  // namespace topo
