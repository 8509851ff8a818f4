#include "topo/inventory/peers.hpp"

#include "topo/base/text.hpp"

namespace topo {

Chip chipOf(const Device& device) {
  return {device.kind, device.ids.vendor, device.ids.device};
}

DeviceModel modelOf(const Device& device) {
  const auto& facts = device.accelerator;
  if (!facts) return {chipOf(device), std::nullopt, std::nullopt, std::nullopt};
  return {chipOf(device), facts->capability, facts->computeUnits, facts->architecture};
}

PeerGroup peerGroupOf(const Inventory& node, const Device& device) {
  // An adapter's class follows its link layer, and a GPU's functions are its partitions: both should be alike
  // among peers.
  auto ids = device.ids;
  ids.classCode.reset();
  return {device.host, device.kind, ids, device.computes() ? 1 : device.functionCount,
          node.topOf(device).leadsToAccelerator};
}

PortPeerGroup peerGroupOf(const Inventory& node, const Port& port) {
  if (const auto* device = node.deviceOf(port))
    return {peerGroupOf(node, *device), "", port.role, port.isRdma()};
  const auto name = port.name.value_or("");
  return {{node.nodeOf(port).host, DeviceKind::Nic, {}, 0, false},
          name.substr(0, name.find_last_not_of(kDigits) + 1),
          port.role,
          port.isRdma()};
}

}  // namespace topo
