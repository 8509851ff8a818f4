#include <algorithm>
#include <map>
#include <utility>

#include "topo/diff/ledger.hpp"
#include "topo/inventory/names.hpp"

namespace topo {
namespace {

/// One host's view of a pairing, so that missing and added are the same code.
class Side {
 public:
  Side(const Pairing& pairing, bool isBefore)
      : pairing_(pairing), isBefore_(isBefore), holdsPaired_(node().devices.size()) {
    for (auto device = node().devices.rbegin(); device != node().devices.rend(); ++device) {
      if (device->parent && (partnerOf(*device) != nullptr || holdsPaired_[device->index]))
        holdsPaired_[*device->parent] = true;
    }
  }

  bool isBefore() const { return isBefore_; }
  const Inventory& node() const { return isBefore_ ? pairing_.before() : pairing_.after(); }
  const Inventory& otherNode() const { return isBefore_ ? pairing_.after() : pairing_.before(); }
  const Device* partnerOf(const Device& device) const {
    return isBefore_ ? pairing_.afterOf(device) : pairing_.beforeOf(device);
  }
  /// Whether the other host has neither it nor anything behind it.
  bool isGone(const Device* device) const {
    return device != nullptr && partnerOf(*device) == nullptr && !holdsPaired_[device->index];
  }

  /// The nearest switch above that the other host has too; null for the CPU.
  const Device* anchorOf(const Device& device) const {
    const auto* above = node().parentOf(device);
    while (above != nullptr && partnerOf(*above) == nullptr) above = node().parentOf(*above);
    return above;
  }

  Parts partsOf(const std::vector<const Device*>& devices) const {
    Parts parts;
    parts.reserve(devices.size());
    for (const auto* device : devices) parts.push_back(partOf(node(), *device));
    return parts;
  }

  std::vector<const Device*> endpointsAt(const Device& top) const {
    std::vector<const Device*> endpoints;
    for (const auto& device : node().branchOf(top)) {
      if (device.kind != DeviceKind::Switch) endpoints.push_back(&device);
    }
    return endpoints;
  }

 private:
  const Pairing& pairing_;
  bool isBefore_;
  std::vector<bool> holdsPaired_;
};

Difference& addPresence(Ledger& ledger, const Side& side, const Device& subject,
                        const std::vector<const Device*>& devices, const Device* branch) {
  Difference difference{side.isBefore() ? DifferenceKind::Missing : DifferenceKind::Added,
                        partOf(side.node(), subject), subject.id};
  (side.isBefore() ? difference.before : difference.after) = side.partsOf(devices);
  return ledger.add({std::move(difference), side.isBefore() ? branch : nullptr});
}

void reportUnpaired(Ledger& ledger, const Side& side) {
  // The partitions of a GPU and the functions of an adapter come and go together.
  std::map<std::size_t, std::vector<const Device*>> branches;
  std::vector<const Device*> levels;
  for (const auto& device : side.node().devices) {
    if (side.partnerOf(device) != nullptr || side.isGone(side.node().parentOf(device))) continue;
    (side.isGone(&device) ? branches[device.physical] : levels).push_back(&device);
  }
  for (const auto& [physical, tops] : branches) {
    const auto& top = *tops.front();
    const auto devices = tops.size() > 1 ? tops : side.endpointsAt(top);
    // A switch above a single device is that device's own bridge.
    const bool isOneDevice = !devices.empty() && std::ranges::count(devices, devices.front()->physical,
                                                                    &Device::physical) == std::ssize(devices);
    auto& difference = addPresence(ledger, side, isOneDevice ? *devices.front() : top, devices, &top);
    if (std::ranges::count(devices, DeviceKind::Nic, &Device::kind) > 0) ledger.causeOfRenames = &difference;
  }
  if (!levels.empty()) addPresence(ledger, side, *levels.front(), levels, levels.front());
}

/// One host's NUMA nodes, as indices by their numbers.
using NodesByNumber = std::map<std::int64_t, std::size_t>;

NodesByNumber numaNodesOf(const Inventory& node, std::size_t host) {
  NodesByNumber nodes;
  for (std::size_t index = 0; index < node.numaNodes.size(); ++index) {
    if (node.numaNodes[index].host == host && node.numaNodes[index].number)
      nodes.emplace(*node.numaNodes[index].number, index);
  }
  return nodes;
}

/// The libraries' dumps drop a node along with its last device, so one whose devices are all gone does not
/// count, and beside a dump nor does one without any.
bool hasNodeThatOthersLack(const Side& side, const NodesByNumber& own, const NodesByNumber& others) {
  return std::ranges::any_of(own, [&](const auto& entry) {
    if (others.contains(entry.first)) return false;
    bool hasDevice = false;
    for (const auto& device : side.node().devices) {
      if (device.numaNode != entry.second) continue;
      if (side.partnerOf(device) != nullptr) return true;
      hasDevice = true;
    }
    return !hasDevice && !side.otherNode().isLibrarysDump();
  });
}

std::vector<std::int64_t> numbersOf(const NodesByNumber& nodes) {
  std::vector<std::int64_t> numbers;
  numbers.reserve(nodes.size());
  for (const auto& [number, index] : nodes) numbers.push_back(number);
  return numbers;
}

/// Returns whether the hosts have different NUMA nodes, which then explains every device's and every mask.
bool compareNumaNodes(Ledger& ledger, const Side& before, const Side& after, std::size_t host) {
  const auto was = numaNodesOf(before.node(), host);
  const auto is = numaNodesOf(after.node(), host);
  const bool changed = hasNodeThatOthersLack(before, was, is) || hasNodeThatOthersLack(after, is, was);
  if (changed)
    ledger.add({{DifferenceKind::Numa,
                 {.host = host, .name = hostSuffix(before.node(), host)},
                 std::nullopt,
                 numbersOf(was),
                 numbersOf(is)}});
  bool modelReported = false;
  for (const auto& [number, index] : was) {
    if (!is.contains(number)) continue;
    const auto& own = before.node().numaNodes[index];
    const auto& other = after.node().numaNodes[is.at(number)];
    if (!changed && differ(own.cpus, other.cpus))
      ledger.add(DifferenceKind::Affinity, own, *own.cpus, *other.cpus);
    if (modelReported || !differInModel(own.cpu, other.cpu)) continue;
    ledger.add(DifferenceKind::CpuModel, own, own.cpu, other.cpu);
    modelReported = true;
  }
  return changed;
}

/// A file for RCCL has on node 0 what the machine leaves without a node, so there the two cannot be told
/// apart.
bool mayBeSameNode(const Inventory& filed, std::optional<std::int64_t> stated,
                   std::optional<std::int64_t> other) {
  return filed.source == Inventory::Source::File && filed.dialect == Inventory::Dialect::Rccl &&
         stated == 0 && !other;
}

void comparePlace(Ledger& ledger, const Side& before, const Side& after, const Device& was,
                  bool nodesChanged) {
  const auto& is = *before.partnerOf(was);
  const auto* wasUnder = before.anchorOf(was);
  const auto* isUnder = after.anchorOf(is);
  const bool sameSwitch = (wasUnder != nullptr ? before.partnerOf(*wasUnder) : nullptr) == isUnder;
  const auto wasNode = before.node().nodeOf(was).number;
  const auto isNode = after.node().nodeOf(is).number;
  Place from;
  Place to;
  if (ledger.pairing.method() == Pairing::Method::BusId && was.kind != DeviceKind::Switch && was.id != is.id)
    std::tie(from.address, to.address) = std::tie(was.address, is.address);
  if (!sameSwitch) {
    from.under = wasUnder != nullptr ? partOf(before.node(), *wasUnder)
                                     : partOf(before.node(), before.node().nodeOf(was));
    to.under =
        isUnder != nullptr ? partOf(after.node(), *isUnder) : partOf(after.node(), after.node().nodeOf(is));
  }
  if (wasNode != isNode && !nodesChanged && !mayBeSameNode(before.node(), wasNode, isNode) &&
      !mayBeSameNode(after.node(), isNode, wasNode))
    std::tie(from.numaNode, to.numaNode) = std::pair(wasNode.value_or(-1), isNode.value_or(-1));
  if (to.address || to.under) {
    ledger.add(DifferenceKind::Moved, was, from, to);
  } else if (to.numaNode && wasUnder == nullptr) {
    auto& difference = ledger.add(DifferenceKind::Numa, was, from, to);
    if (was.kind == DeviceKind::Switch) difference.behind = after.partsOf(after.endpointsAt(is));
  }
}

/// The library searches in the order of the file, so order can change its rings.
void compareOrder(Ledger& ledger, const Side& before) {
  const auto holderOf = [](const Device& device) { return std::pair(device.numaNode, device.parent); };
  struct Siblings {
    const Device* previous = nullptr;
    bool isReported = false;
  };
  std::map<decltype(holderOf(Device{})), Siblings> siblings;
  for (const auto& device : before.node().devices) {
    const auto* partner = before.partnerOf(device);
    if (partner == nullptr) continue;
    auto& [last, isReported] = siblings[holderOf(device)];
    const auto* previous = std::exchange(last, &device);
    if (previous == nullptr || isReported) continue;
    const auto* previousPartner = before.partnerOf(*previous);
    if (holderOf(*previousPartner) != holderOf(*partner) || previousPartner->index < partner->index) continue;
    const auto was = before.partsOf({previous, &device});
    const auto is = before.partsOf({&device, previous});
    const auto* parent = before.node().parentOf(device);
    auto& note = parent != nullptr ? ledger.add(DifferenceKind::Order, *parent, was, is)
                                   : ledger.add(DifferenceKind::Order, before.node().nodeOf(device), was, is);
    note.isNote = isReported = true;
  }
}

}  // namespace

void compareLayout(Ledger& ledger) {
  const Side before(ledger.pairing, true);
  const Side after(ledger.pairing, false);
  reportUnpaired(ledger, before);
  reportUnpaired(ledger, after);
  std::vector<bool> nodesChanged;
  nodesChanged.reserve(before.node().hosts.size());
  for (std::size_t host = 0; host < before.node().hosts.size(); ++host)
    nodesChanged.push_back(compareNumaNodes(ledger, before, after, host));
  for (const auto& device : before.node().devices) {
    if (before.partnerOf(device) != nullptr)
      comparePlace(ledger, before, after, device, nodesChanged[device.host]);
  }
  compareOrder(ledger, before);
}

}  // namespace topo
