#include "topo/fleet/particulars.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "topo/base/interface_name.hpp"
#include "topo/inventory/all_fields.hpp"

namespace topo {
namespace {

using Sharing = Field::Sharing;

/// Calls `visit` with each value of the type `T` that the node has of its own.
template <class T>
void forEachOwn(Inventory& node, auto visit) {
  visitAllFields(node, [&]<class Value>(const Field& field, Value& value) {
    if constexpr (std::same_as<Value, T>) {
      if (field.sharing != Sharing::Common) visit(value, field.sharing);
    } else if constexpr (std::same_as<Value, std::optional<T>>) {
      if (field.sharing != Sharing::Common && value) visit(*value, field.sharing);
    }
  });
}

void forEachText(Inventory& node, auto visit) {
  if (node.name) visit(*node.name, Sharing::Own);
  forEachOwn<std::string>(node, std::ref(visit));
}

void forEachNumber(Inventory& node, auto visit) {
  forEachOwn<std::int64_t>(node, std::ref(visit));
  // In a dump of several hosts, ranks are how a message names a device.
  if (node.hosts.size() != 1) return;
  for (auto& device : node.devices) {
    if (device.accelerator && device.accelerator->rank) visit(*device.accelerator->rank, Sharing::Own);
  }
}

/// Null in a dump of several hosts, whose hashes name them.
std::uint64_t* ownHashOf(Inventory& node) {
  return node.hosts.size() == 1 && node.hosts.front().hash ? &*node.hosts.front().hash : nullptr;
}

}  // namespace

Particulars Particulars::takeFrom(Inventory& node) {
  Particulars taken;
  std::map<std::string, std::size_t> turns;
  forEachText(node, [&](std::string& text, Sharing sharing) {
    const auto& own = taken.texts_.emplace_back(std::exchange(text, {}));
    if (sharing == Sharing::Joint) text = std::to_string(turns.try_emplace(own, turns.size()).first->second);
    if (sharing == Sharing::Name) text = withoutAddress(own);
  });
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports) port.label = withoutAddress(port.label);
  }
  forEachNumber(node, [&](std::int64_t& number, Sharing sharing) {
    taken.numbers_.push_back(std::exchange(number, sharing == Sharing::FaultCount && number > 0 ? 1 : 0));
  });
  std::map<std::uint64_t, std::size_t> guidTurns;
  forEachOwn<std::uint64_t>(node, [&](std::uint64_t& guid, Sharing sharing) {
    taken.guids_.push_back(guid);
    guid = sharing == Sharing::Joint ? guidTurns.try_emplace(guid, guidTurns.size()).first->second : 0;
  });
  forEachOwn<IpAddress>(node, [&](IpAddress& address, Sharing /*sharing*/) {
    taken.addresses_.push_back({std::exchange(address, {})});
  });
  forEachOwn<Subnet>(node, [&](Subnet& subnet, Sharing /*sharing*/) {
    taken.addresses_.push_back(std::exchange(subnet, {}));
  });
  if (auto* hash = ownHashOf(node)) taken.hash_ = std::exchange(*hash, 0);
  return taken;
}

void Particulars::restoreTo(Inventory& node) const {
  forEachText(node,
              [next = texts_.begin()](std::string& text, Sharing /*sharing*/) mutable { text = *next++; });
  forEachNumber(node, [next = numbers_.begin()](std::int64_t& number, Sharing /*sharing*/) mutable {
    number = *next++;
  });
  auto address = addresses_.begin();
  forEachOwn<IpAddress>(node, [&](IpAddress& own, Sharing /*sharing*/) { own = address++->start; });
  forEachOwn<Subnet>(node, [&](Subnet& own, Sharing /*sharing*/) { own = *address++; });
  restoreGuidsTo(node);
  if (auto* hash = ownHashOf(node)) *hash = hash_;
  node.derive();
}

void Particulars::restoreGuidsTo(Inventory& node) const {
  forEachOwn<std::uint64_t>(
      node, [next = guids_.begin()](std::uint64_t& guid, Sharing /*sharing*/) mutable { guid = *next++; });
}

void Particulars::keepOnlyGuids() {
  texts_ = std::vector<std::string>();
  numbers_ = std::vector<std::int64_t>();
  addresses_ = std::vector<Subnet>();
}

}  // namespace topo
