#include "topo/inventory/edits.hpp"

#include <algorithm>

namespace topo {
namespace {

/// Calls `change` with every stored index of a device.
void forEachDeviceIndex(Inventory& node, const auto& change) {
  for (auto& device : node.devices) {
    if (device.parent) change(*device.parent);
  }
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports) {
      if (port.device) change(*port.device);
    }
  }
}

std::vector<bool> findDoomedDevices(const Inventory& node,
                                    const std::function<bool(const Device&)>& isPicked) {
  std::vector<bool> isDoomed(node.devices.size());
  for (const auto& device : node.devices)
    isDoomed[device.index] = isPicked(device) || (device.parent && isDoomed[*device.parent]);
  std::vector<bool> holdsSurvivor(node.devices.size());
  for (auto device = node.devices.rbegin(); device != node.devices.rend(); ++device) {
    if (device->descendantCount > 0 && !holdsSurvivor[device->index]) isDoomed[device->index] = true;
    if (device->parent && !isDoomed[device->index]) holdsSurvivor[*device->parent] = true;
  }
  return isDoomed;
}

}  // namespace

void removePorts(Inventory& node, const std::function<bool(const Port&)>& isPicked) {
  if (std::erase_if(node.ports, isPicked) + std::erase_if(node.otherPorts, isPicked) > 0) node.derive();
}

void removeDevices(Inventory& node, const std::function<bool(const Device&)>& isPicked) {
  const auto isDoomed = findDoomedDevices(node, isPicked);
  if (std::ranges::count(isDoomed, true) == 0) return;
  for (auto* ports : {&node.ports, &node.otherPorts})
    std::erase_if(*ports, [&](const Port& port) { return port.device && isDoomed[*port.device]; });
  std::vector<std::size_t> newIndex(node.devices.size());
  std::size_t next = 0;
  for (auto& device : node.devices) {
    if (!isDoomed[device.index]) newIndex[device.index] = next++;
    if (device.accelerator)
      std::erase_if(device.accelerator->links,
                    [&](const PeerLink& link) { return link.peer && isDoomed[*link.peer]; });
  }
  std::erase_if(node.devices, [&](const Device& device) { return isDoomed[device.index]; });
  forEachDeviceIndex(node, [&](std::size_t& index) { index = newIndex[index]; });
  node.derive();
}

std::size_t insertBeside(Inventory& node, std::size_t sibling, Device device) {
  forEachDeviceIndex(node, [&](std::size_t& index) { index += index > sibling ? 1 : 0; });
  device.parent = node.devices[sibling].parent;
  device.numaNode = node.devices[sibling].numaNode;
  node.devices.insert(node.devices.begin() + static_cast<std::ptrdiff_t>(sibling) + 1, std::move(device));
  node.derive();
  return sibling + 1;
}

}  // namespace topo
