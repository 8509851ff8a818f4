#include "topo/fleet/catalogue.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "topo/base/file.hpp"
#include "topo/base/text.hpp"
#include "topo/detect/opener.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {

HostVisitor::Taken Catalogue::take(const OpenedNode& node) {
  Remarks saidByDifferences;
  return file(node.inventory(saidByDifferences));
}

HostVisitor::Taken Catalogue::file(Inventory node) {
  auto systemName = node.name.value_or("");
  node = withUnplacedAsInFile(std::move(node));
  const auto clique = mainCliqueOf(node);
  auto particulars = Particulars::takeFrom(node);
  const std::lock_guard lock(mutex_);
  const auto domain = clique ? domains_.try_emplace(*clique, domains_.size() + 1).first->second : 0;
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
  const auto ticket = static_cast<Ticket>(entries_.size());
  const auto [entry, isNew] = variants_.try_emplace(std::move(variant), ticket);
  const bool staysWhole = ticket < wholeHosts_;
  if (!isNew && !staysWhole) return {entry->second, std::move(systemName), domain};
  if (!staysWhole) particulars.keepOnlyGuids();
  entries_.push_back({&*entry, std::move(particulars)});
  return {ticket, std::move(systemName), domain};
}

HostVisitor::Taken Catalogue::fileWithPorts(Inventory node) {
  node = withUnplacedAsInFile(std::move(node));
  auto ports = portIdentitiesOf(node);
  auto taken = file(std::move(node));
  taken.ports = std::move(ports);
  return taken;
}

Inventory Catalogue::whole(Ticket host) const {
  auto node = common(host);
  entries_[host].particulars.restoreTo(node);
  return node;
}

Inventory Catalogue::common(Ticket host) const {
  const auto& stored = entries_[host].variant->first;
  auto node = *stored.rest;
  node.devices.reserve(stored.devices->size());
  node.ports.reserve(stored.ports.size());
  for (const auto* device : *stored.devices) node.devices.push_back(*device);
  for (const auto* port : stored.ports) node.ports.push_back(*port);
  entries_[host].particulars.restoreGuidsTo(node);
  return node;
}

}  // namespace topo
