#include "topo/fleet/catalogue.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/interface_name.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

/// In a dump of several hosts, hashes and ranks are how a message names a device, so there they stay.
void forgetIdentity(Inventory& node) {
  // That it has a name or a hash stays, since that tells a template or a library's dump from a host.
  if (node.name) node.name = "";
  const bool isOneHost = node.hosts.size() == 1;
  if (isOneHost && node.hosts.front().hash) node.hosts.front().hash = 0;
  for (auto& device : node.devices) {
    device.memoryErrors = device.busErrors = std::nullopt;
    if (!device.accelerator) continue;
    if (device.accelerator->uniqueId) device.accelerator->uniqueId = "";
    device.accelerator->clique.reset();
    device.accelerator->deviceMinor.reset();
    if (isOneHost) device.accelerator->rank.reset();
  }
  for (auto& port : node.ports) {
    if (port.guid) port.guid = 0;
    if (port.name) port.name = withoutAddress(*port.name);
    port.label = withoutAddress(port.label);
    port.saturatedCounters.clear();
  }
  node.otherPorts.clear();
  node.kernel.reset();
}

}  // namespace

HostVisitor::Taken Catalogue::take(const OpenedNode& node) {
  Remarks saidByDifferences;
  return file(node.inventory(saidByDifferences));
}

HostVisitor::Taken Catalogue::file(Inventory node) {
  auto systemName = node.name.value_or("");
  node = withUnplacedAsInFile(std::move(node));
  forgetIdentity(node);
  const std::unique_lock writing(mutex_);
  Variant variant{};
  std::vector<const Device*> devices;
  devices.reserve(node.devices.size());
  variant.ports.reserve(node.ports.size());
  for (auto& device : std::exchange(node.devices, {}))
    devices.push_back(&*devices_.insert(std::move(device)).first);
  variant.devices = &*deviceLists_.insert(std::move(devices)).first;
  for (auto& port : std::exchange(node.ports, {}))
    variant.ports.push_back(&*ports_.insert(std::move(port)).first);
  variant.rest = &*rests_.insert(std::move(node)).first;
  const auto [entry, isNew] = variants_.try_emplace(std::move(variant), variants_.size());
  if (isNew) byId_.push_back(&entry->first);
  return {entry->second, std::move(systemName)};
}

std::size_t Catalogue::size() const {
  const std::shared_lock reading(mutex_);
  return byId_.size();
}

Inventory Catalogue::inventory(VariantId variant) const {
  const std::shared_lock reading(mutex_);
  const auto& stored = *byId_[variant];
  auto node = *stored.rest;
  node.devices.reserve(stored.devices->size());
  node.ports.reserve(stored.ports.size());
  for (const auto* device : *stored.devices) node.devices.push_back(*device);
  for (const auto* port : stored.ports) node.ports.push_back(*port);
  return node;
}

}  // namespace topo
