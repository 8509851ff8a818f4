#include "topo/fleet/particulars.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "topo/base/interface_name.hpp"

namespace topo {
namespace {

/// What stays in a value's place.
enum class Residue : std::uint8_t { Blank, Turn, NameWithoutAddress, Sign };

/// Calls `visit` with each particular text that the node has.
void forEachText(Inventory& node, auto visit) {
  if (node.name) visit(*node.name, Residue::Blank);
  for (auto& device : node.devices) {
    if (!device.accelerator) continue;
    if (auto& id = device.accelerator->uniqueId) visit(*id, Residue::Blank);
    if (auto& clique = device.accelerator->clique) visit(*clique, Residue::Turn);
  }
  for (auto& port : node.ports) {
    if (port.name) visit(*port.name, Residue::NameWithoutAddress);
  }
}

void forEachNumber(Inventory& node, auto visit) {
  for (auto& device : node.devices) {
    if (device.memoryErrors > 0) visit(*device.memoryErrors, Residue::Sign);
    if (device.busErrors > 0) visit(*device.busErrors, Residue::Sign);
    if (!device.accelerator) continue;
    if (auto& minor = device.accelerator->deviceMinor) visit(*minor, Residue::Blank);
    // In a dump of several hosts, ranks are how a message names a device.
    if (auto& rank = device.accelerator->rank; rank && node.hosts.size() == 1) visit(*rank, Residue::Blank);
  }
}

void forEachGuid(Inventory& node, auto visit) {
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports) {
      if (port.guid) visit(*port.guid);
    }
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
  forEachText(node, [&](std::string& text, Residue residue) {
    const auto& own = taken.texts_.emplace_back(std::exchange(text, {}));
    if (residue == Residue::Turn) text = std::to_string(turns.try_emplace(own, turns.size()).first->second);
    if (residue == Residue::NameWithoutAddress) text = withoutAddress(own);
  });
  for (auto& port : node.ports) port.label = withoutAddress(port.label);
  forEachNumber(node, [&](std::int64_t& number, Residue residue) {
    taken.numbers_.push_back(std::exchange(number, residue == Residue::Sign ? 1 : 0));
  });
  std::map<std::uint64_t, std::size_t> guidTurns;
  forEachGuid(node, [&](std::uint64_t& guid) {
    taken.guids_.push_back(guid);
    guid = guidTurns.try_emplace(guid, guidTurns.size()).first->second;
  });
  if (auto* hash = ownHashOf(node)) taken.hash_ = std::exchange(*hash, 0);
  return taken;
}

void Particulars::restoreTo(Inventory& node) const {
  forEachText(node,
              [next = texts_.begin()](std::string& text, Residue /*residue*/) mutable { text = *next++; });
  forEachNumber(node, [next = numbers_.begin()](std::int64_t& number, Residue /*residue*/) mutable {
    number = *next++;
  });
  restoreGuidsTo(node);
  if (auto* hash = ownHashOf(node)) *hash = hash_;
  node.derive();
}

void Particulars::restoreGuidsTo(Inventory& node) const {
  forEachGuid(node, [next = guids_.begin()](std::uint64_t& guid) mutable { guid = *next++; });
}

void Particulars::keepOnlyGuids() {
  texts_ = std::vector<std::string>();
  numbers_ = std::vector<std::int64_t>();
}

}  // namespace topo
