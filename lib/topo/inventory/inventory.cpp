#include "topo/inventory/inventory.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/inventory/roles.hpp"

namespace topo {
namespace {

void deriveTree(Inventory& node) {
  for (std::size_t index = 0; index < node.devices.size(); ++index) {
    auto& device = node.devices[index];
    device.index = device.physical = index;
    device.descendantCount = 0;
    device.functionCount = 1;
    device.host = node.nodeOf(device).host;
    device.id = BusId::parseTyped(device.address);
    device.ports.clear();
    device.otherPorts.clear();
    device.leadsToAccelerator = device.computes();
  }
  for (auto device = node.devices.rbegin(); device != node.devices.rend(); ++device) {
    if (!device->parent) continue;
    auto& parent = node.devices[*device->parent];
    parent.descendantCount += device->descendantCount + 1;
    parent.leadsToAccelerator = parent.leadsToAccelerator || device->leadsToAccelerator;
  }
}

/// The GPUs, NPUs and NICs that have a bus id, sorted by host and then by that id.
using ByAddress = std::vector<Device*>;

auto addressOf(const Device* device) {
  return std::pair(device->host, *device->id);
}

ByAddress sortByAddress(Inventory& node) {
  ByAddress sorted;
  sorted.reserve(node.devices.size());
  for (auto& device : node.devices) {
    if (device.id && device.kind != DeviceKind::Switch) sorted.push_back(&device);
  }
  std::ranges::sort(sorted, {},
                    [](const Device* device) { return std::pair(addressOf(device), device->index); });
  return sorted;
}

/// Functions of one slot that are of one kind and stand side by side. An address that is merely repeated is a
/// mistake, and no second function.
bool areOneDevice(const Device& first, const Device& other) {
  const bool isSplit = other.accelerator && other.accelerator->partition;
  return first.id->isInSlotOf(*other.id) && (first.id != other.id || isSplit) && first.kind == other.kind &&
         first.numaNode == other.numaNode && first.parent == other.parent;
}

void derivePhysicalDevices(Inventory& node, const ByAddress& sorted) {
  Device* first = nullptr;
  for (auto* device : sorted) {
    if (first == nullptr || !areOneDevice(*first, *device)) {
      first = device;
      continue;
    }
    device->physical = first->index;
    ++first->functionCount;
  }
  for (auto* device : sorted) device->functionCount = node.devices[device->physical].functionCount;
}

void derivePeers(Inventory& node, const ByAddress& sorted) {
  for (auto& device : node.devices) {
    if (!device.accelerator) continue;
    for (auto& link : device.accelerator->links) {
      link.peer.reset();
      if (link.end != FarEnd::Peer || !link.target) continue;
      const auto wanted = std::pair(device.host, *link.target);
      const auto found = std::ranges::lower_bound(sorted, wanted, {}, addressOf);
      if (found != sorted.end() && addressOf(*found) == wanted && (*found)->computes())
        link.peer = (*found)->index;
    }
  }
}

/// A stated number stays, so that a GPU without a driver does not shift the others; those without one follow
/// in bus order. If two devices state the same, all are numbered in bus order.
void numberAccelerators(std::vector<Device*> devices) {
  std::vector<std::int64_t> stated;
  for (auto* device : devices) {
    device->number = device->accelerator && device->accelerator->statedNumber >= 0
                         ? device->accelerator->statedNumber
                         : std::nullopt;
    if (device->number) stated.push_back(*device->number);
  }
  std::ranges::sort(stated);
  const bool keepsStated =
      !stated.empty() && std::ranges::adjacent_find(stated) == stated.end() && stated.back() < INT32_MAX;
  if (keepsStated && stated.size() == devices.size()) return;
  std::ranges::stable_sort(devices, {}, &Device::id);
  auto next = keepsStated ? stated.back() + 1 : 0;
  for (auto* device : devices) {
    if (!keepsStated || !device->number) device->number = next++;
  }
}

void deriveNumbers(Inventory& node) {
  std::map<std::pair<std::size_t, DeviceKind>, std::vector<Device*>> groups;
  for (auto& device : node.devices) {
    if (device.computes() && device.availability != Availability::Hidden)
      groups[{device.host, device.kind}].push_back(&device);
  }
  for (auto& [key, devices] : groups) numberAccelerators(std::move(devices));
}

std::string labelOf(const Inventory& node, const Port& port) {
  if (!port.name) return port.libraryNumber ? fmt::format("net{}", *port.libraryNumber) : "net";
  constexpr std::size_t kMostPortsOfAnAdapter = 16;
  const auto first = port.index - std::min(port.index, kMostPortsOfAnAdapter);
  const auto near =
      std::span(node.ports).subspan(first, std::min(node.ports.size() - first, 2 * kMostPortsOfAnAdapter));
  const bool sharesName = port.number > 1 && std::ranges::any_of(near, [&](const Port& other) {
                            return &other != &port && other.device == port.device && other.name == port.name;
                          });
  return sharesName ? fmt::format("{}:{}", *port.name, *port.number) : *port.name;
}

void derivePorts(Inventory& node) {
  for (std::size_t index = 0; index < node.ports.size(); ++index) {
    auto& port = node.ports[index];
    port.index = index;
    port.label = labelOf(node, port);
    if (port.device) node.devices[*port.device].ports.push_back(index);
  }
  for (std::size_t index = 0; index < node.otherPorts.size(); ++index) {
    auto& port = node.otherPorts[index];
    port.label =
        port.number > 1 ? fmt::format("{}:{}", port.name.value_or(""), *port.number) : port.name.value_or("");
    if (port.device) node.devices[*port.device].otherPorts.push_back(index);
  }
  deriveRoles(node);
}

}  // namespace

void Inventory::derive() {
  deriveTree(*this);
  const auto sorted = sortByAddress(*this);
  derivePhysicalDevices(*this, sorted);
  derivePeers(*this, sorted);
  deriveNumbers(*this);
  derivePorts(*this);
}

bool Inventory::isTemplate() const {
  return source == Source::File && !name &&
         std::ranges::none_of(ports, [](const Port& port) { return port.isUp.has_value(); }) &&
         std::ranges::none_of(devices, [](const auto& device) { return device.accelerator.has_value(); });
}

std::vector<const Port*> Inventory::portsOf(const Device& device) const {
  std::vector<const Port*> own;
  own.reserve(device.ports.size());
  for (const auto index : device.ports) own.push_back(&ports[index]);
  return own;
}

std::vector<const Device*> Inventory::inOrder(DeviceKind kind) const {
  std::vector<const Device*> found;
  for (const auto& device : devices) {
    if (device.kind == kind) found.push_back(&device);
  }
  std::ranges::stable_sort(
      found, {}, [](const Device* device) { return std::tuple(device->host, device->number, device->id); });
  return found;
}

std::vector<const Device*> Inventory::accelerators() const {
  auto found = inOrder(DeviceKind::Gpu);
  const auto npus = inOrder(DeviceKind::Npu);
  found.insert(found.end(), npus.begin(), npus.end());
  return found;
}

std::vector<const Device*> Inventory::endpoints() const {
  std::vector<const Device*> found;
  for (const auto& device : devices) {
    if ((device.computes() || device.kind == DeviceKind::Nic) && !sharesAddress(device))
      found.push_back(&device);
  }
  std::ranges::stable_sort(found, {}, &Device::id);
  return found;
}

bool Inventory::isLibrarysDump() const {
  const auto anyGpu = [&](const auto& fits) {
    return std::ranges::any_of(
        devices, [&](const Device& each) { return each.accelerator && fits(*each.accelerator); });
  };
  if (!anyGpu([](const Accelerator& gpu) { return gpu.gpuDirect.has_value(); })) return false;
  const bool isHashed = std::ranges::any_of(hosts, [](const Host& host) { return host.hash.has_value(); });
  const bool hasJoinedPorts = std::ranges::any_of(
      ports, [](const Port& port) { return port.wasJoined || (port.name && contains(*port.name, "+")); });
  return isHashed || hasJoinedPorts ||
         !(name || anyGpu([](const Accelerator& gpu) { return gpu.uniqueId.has_value(); }));
}

const Device* Inventory::deviceAt(std::optional<BusId> id) const {
  const auto found = std::ranges::find(devices, id, &Device::id);
  return id && found != devices.end() ? &*found : nullptr;
}

const Device& Inventory::topOf(const Device& device) const {
  const auto* top = &device;
  while (top->parent) top = parentOf(*top);
  return *top;
}

const Device* Inventory::dataDirectPathOf(const Device& gpu) const {
  const auto branch = branchOf(topOf(gpu));
  const auto found =
      std::ranges::find_if(branch, [](const Device& device) { return device.ids.isDataDirect(); });
  return gpu.kind == DeviceKind::Gpu && found != branch.end() ? &*found : nullptr;
}

bool Inventory::hasDataDirect() const {
  return std::ranges::any_of(devices, [](const Device& device) { return device.ids.isDataDirect(); });
}

std::vector<const Device*> Inventory::partitionsOf(const Device& device) const {
  std::vector<const Device*> partitions;
  if (!device.isPartition()) return partitions;
  for (const auto& each : device.parent ? branchOf(*parentOf(device)) : devices) {
    if (each.physical == device.physical) partitions.push_back(&each);
  }
  std::ranges::sort(partitions, {}, &Device::number);
  return partitions;
}

bool Inventory::hidesNics() const {
  return std::ranges::any_of(devices, [](const Device& device) {
    return device.kind == DeviceKind::Nic && device.availability == Availability::Hidden;
  });
}

std::optional<std::string> Inventory::computeModeOf(const Device& device) const {
  const bool wouldNameMig =
      source == Source::Machine && device.ids.vendor == kNvidiaVendor && device.accelerator;
  return !device.computeMode && wouldNameMig ? "non-MIG" : device.computeMode;
}

bool Inventory::servesJobs(const Device& device) const {
  if (device.kind != DeviceKind::Nic) return device.computes();
  if (device.ports.empty()) {
    // Only its link tells how fast a bare NIC is, and one whose link is unknown may be fast.
    const auto bandwidth = device.maximumLink.bandwidth();
    return !bandwidth || *bandwidth >= netBandwidth(kSlowestJobMegabits);
  }
  return std::ranges::any_of(device.ports, [&](std::size_t port) { return ports[port].servesJobs(); });
}

bool Inventory::isMeantForJobs(const Device& device) const {
  if (device.ports.empty()) return servesJobs(device);
  return std::ranges::any_of(device.ports, [&](std::size_t port) { return carriesJobs(ports[port].role); });
}

}  // namespace topo
