#include "topo/diff/known_values.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace topo {
namespace {

// The values that are compared, and of which absence is no value.
template <class T>
auto valuesOfNumaNode(T& node) {
  return std::tie(node.cpus, node.cpu.arch, node.cpu.vendor, node.cpu.family, node.cpu.model);
}

template <class T>
auto valuesOfDevice(T& device) {
  return std::tie(device.ids.vendor, device.ids.device, device.maximumLink.generation,
                  device.maximumLink.lanes, device.firmware, device.computeMode, device.memoryMode,
                  device.driver, device.memoryErrors, device.busErrors);
}

template <class T>
auto valuesOfAccelerator(T& facts) {
  return std::tie(facts.architecture, facts.capability, facts.computeUnits, facts.aiCores, facts.vectorCores,
                  facts.gpuDirect, facts.supportsP2p, facts.clique);
}

template <class T>
auto valuesOfPort(T& port) {
  return std::tie(port.number, port.megabits, port.gpuDirect, port.linkLayer, port.canBeOpened);
}

template <class T>
auto valuesOfHost(T& node) {
  return std::tie(node.kernel, node.library, node.isGuest, node.sockets);
}

template <class Values>
std::size_t countKnown(const Values& values) {
  return std::apply([](const auto&... value) { return (std::size_t{value.has_value()} + ...); }, values);
}

/// Returns how many values it has learnt.
template <class Own, class Other>
std::size_t learn(Own own, const Other& other) {
  const auto before = countKnown(own);
  std::apply(
      [&](auto&... mine) {
        std::apply([&](const auto&... theirs) { ((mine = mine ? mine : theirs), ...); }, other);
      },
      own);
  return countKnown(own) - before;
}

/// Calls `visit` with each of the reference's items and the host's that has the same key.
template <class Item, class KeyOf, class Visit>
void forEachCounterpart(std::vector<Item>& own, const std::vector<Item>& others, const KeyOf& keyOf,
                        const Visit& visit) {
  std::map<decltype(keyOf(Item{})), const Item*> byKey;
  for (const auto& other : others) byKey.emplace(keyOf(other), &other);
  for (auto& item : own) {
    if (const auto found = byKey.find(keyOf(item)); found != byKey.end()) visit(item, *found->second);
  }
}

}  // namespace

std::size_t countKnownValues(const Inventory& node) {
  std::size_t count = node.devices.size() + node.ports.size() + countKnown(valuesOfHost(node));
  if (node.bridges)
    count += std::ranges::count_if(*node.bridges,
                                   [](const Bridge& bridge) { return bridge.redirects.has_value(); });
  for (const auto& numaNode : node.numaNodes) count += countKnown(valuesOfNumaNode(numaNode));
  for (const auto& device : node.devices)
    count += countKnown(valuesOfDevice(device)) +
             (device.accelerator ? 1 + countKnown(valuesOfAccelerator(*device.accelerator)) : 0);
  for (const auto& port : node.ports) count += countKnown(valuesOfPort(port));
  return count;
}

bool learnUnknownValues(Inventory& reference, const Inventory& host) {
  std::size_t learnt = learn(valuesOfHost(reference), valuesOfHost(host));
  forEachCounterpart(
      reference.numaNodes, host.numaNodes,
      [](const NumaNode& node) { return std::pair(node.host, node.number); },
      [&](NumaNode& own, const NumaNode& other) {
        learnt += learn(valuesOfNumaNode(own), valuesOfNumaNode(other));
      });
  forEachCounterpart(
      reference.devices, host.devices,
      [](const Device& device) { return std::pair(device.host, device.address); },
      [&](Device& own, const Device& other) {
        learnt += learn(valuesOfDevice(own), valuesOfDevice(other));
        if (own.accelerator && other.accelerator)
          learnt += learn(valuesOfAccelerator(*own.accelerator), valuesOfAccelerator(*other.accelerator));
      });
  forEachCounterpart(
      reference.ports, host.ports, [](const Port& port) { return std::pair(port.numaNode, port.label); },
      [&](Port& own, const Port& other) { learnt += learn(valuesOfPort(own), valuesOfPort(other)); });
  if (learnt > 0) reference.derive();
  return learnt > 0;
}

}  // namespace topo
