#include "topo/diff/known_values.hpp"

#include "topo/inventory/all_fields.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace topo {
namespace {

/// Returns how many values it has learnt.
template <class Part>
std::size_t learn(Part& own, const Part& other) {
  std::size_t learnt = 0;
  const auto learnOne = [&]<class T>(const Field& field, T& mine, const T& theirs) {
    if constexpr (kIsOptional<T>) {
      if (!field.isCompared || mine || !theirs) return;
      mine = theirs;
      ++learnt;
    }
  };
  visitFields(learnOne, own, other);
  return learnt;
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
  std::size_t count = node.devices.size() + node.ports.size() + (node.sockets ? 1 : 0);
  if (node.bridges)
    count += std::ranges::count_if(*node.bridges,
                                   [](const Bridge& bridge) { return bridge.redirects.has_value(); });
  for (const auto& device : node.devices) count += device.accelerator ? 1 : 0;
  visitAllFields(node, [&]<class T>(const Field& field, const T& value) {
    if constexpr (kIsOptional<T>) count += field.isCompared && value ? 1 : 0;
  });
  return count;
}

bool learnUnknownValues(Inventory& reference, const Inventory& host) {
  std::size_t learnt = learn(reference, host);
  if (!reference.sockets && host.sockets && !host.hidesCpus) {
    reference.sockets = host.sockets;
    ++learnt;
  }
  forEachCounterpart(
      reference.numaNodes, host.numaNodes,
      [](const NumaNode& node) { return std::pair(node.host, node.number); },
      [&](NumaNode& own, const NumaNode& other) { learnt += learn(own, other); });
  forEachCounterpart(
      reference.devices, host.devices,
      [](const Device& device) { return std::pair(device.host, device.address); },
      [&](Device& own, const Device& other) {
        learnt += learn(own, other);
        if (own.accelerator && other.accelerator) learnt += learn(*own.accelerator, *other.accelerator);
      });
  forEachCounterpart(
      reference.ports, host.ports, [](const Port& port) { return std::pair(port.numaNode, port.label); },
      [&](Port& own, const Port& other) { learnt += learn(own, other); });
  if (learnt > 0) reference.derive();
  return learnt > 0;
}

}  // namespace topo
