#include "topo/diff/compare.hpp"

#include <algorithm>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

bool liesIn(const Element& element, const Element* top) {
  return top != nullptr && &element >= top && &element <= top + top->descendantCount;
}

bool canChangePaths(const Difference& difference) {
  using enum DifferenceKind;
  const auto kind = difference.kind;
  return kind <= LinkWidth || kind == NicSpeed || kind == NicState || kind == Numa;
}

/// The difference that most narrowly concerns a GPU or its former NIC; failing that, any that changes paths.
Difference* likeliestCause(Ledger& ledger, const Element& gpu, const Element* net) {
  Ledger::Entry* best = nullptr;
  const auto closeness = [&](const Ledger::Entry& entry) {
    const bool concerns = liesIn(gpu, entry.before) || (net != nullptr && liesIn(*net, entry.before));
    return concerns ? entry.before->descendantCount : UINT32_MAX;
  };
  for (auto& entry : ledger.entries) {
    if (canChangePaths(entry.difference) && (best == nullptr || closeness(entry) < closeness(*best)))
      best = &entry;
  }
  return best != nullptr ? &best->difference : nullptr;
}

void noteRenamedNeighbour(Ledger& ledger, const std::string& gpu, const Element& net) {
  for (auto& entry : ledger.entries) {
    if (entry.difference.kind != DifferenceKind::NicName || entry.before != &net) continue;
    entry.difference.consequences.push_back(fmt::format("it is the NIC beside {}", gpu));
  }
}

/// Says what becomes of each GPU's way to the network.
void addConsequences(Ledger& ledger, const DiffOptions& options) {
  const auto& pairing = ledger.pairing;
  const auto& release =
      options.release ? *options.release : releaseOfFile(pairing.before().root()->text(Key::Version));
  Origins wasAt;
  Origins isAt;
  const auto wasNode = inventoryOf(pairing.before(), wasAt);
  const auto isNode = inventoryOf(pairing.after(), isAt);
  const PathMatrix before(wasNode, release);
  const PathMatrix after(isNode, release);
  const auto elementOf = [&](const PathMatrix::Endpoint& net) {
    return net.port != nullptr ? wasAt.ports[net.port->index] : wasAt.devices[net.device->index];
  };
  std::map<const Element*, const PathMatrix::Endpoint*> endpoints;
  for (const auto& gpu : after.accelerators()) endpoints.emplace(isAt.devices[gpu.device->index], &gpu);
  for (const auto& gpu : before.accelerators()) {
    const auto& pci = *elementOf(gpu);
    const auto partner = endpoints.find(pairing.afterOf(pci));
    if (partner == endpoints.end()) continue;
    const auto wasNear = before.nearestNets(gpu);
    const auto isNear = after.nearestNets(*partner->second);
    const auto was = wasNear.empty() ? Path{} : before.between(gpu, *wasNear.front());
    const auto is = isNear.empty() ? Path{} : after.between(*partner->second, *isNear.front());
    const auto name = fmt::format("{} {}", nameOf(kindOf(pci)), *gpu.device->number);
    for (const auto* net : wasNear) noteRenamedNeighbour(ledger, name, *elementOf(*net));
    if (was.type == is.type && was.bandwidth == is.bandwidth) continue;
    auto* cause = likeliestCause(ledger, pci, wasNear.empty() ? nullptr : elementOf(*wasNear.front()));
    if (cause == nullptr) continue;
    cause->consequences.push_back(
        was.type != is.type
            ? fmt::format("{}'s nearest NIC goes from {} to {} ({} instead of {})", name, nameOf(was.type),
                          nameOf(is.type), meaningOf(is.type), meaningOf(was.type))
            : fmt::format("{}'s path to its nearest NIC goes from {} to {} GB/s", name,
                          formatNumber(was.bandwidth), formatNumber(is.bandwidth)));
  }
}

Ledger ledgerFor(const Pairing& pairing) {
  Ledger ledger{pairing};
  compareLayout(ledger);
  compareDevices(ledger);
  comparePeerLinks(ledger);
  return ledger;
}

Comparison conclude(Ledger& ledger, const DiffOptions& options) {
  const auto matters = [](const auto& entry) {
    return canChangePaths(entry.difference) || entry.difference.kind == DifferenceKind::NicName;
  };
  if (std::any_of(ledger.entries.begin(), ledger.entries.end(), matters)) addConsequences(ledger, options);
  Comparison comparison{{}, ledger.pairing.method() == Pairing::Method::Structure};
  for (auto& [difference, element] : ledger.entries) {
    if (options.ignored.contains(difference.kind)) continue;
    if (difference.kind == DifferenceKind::NicName)
      difference.consequences.emplace_back(
          "the layout is the same, but one NCCL_IB_HCA list cannot serve both hosts");
    difference.isNote = difference.isNote && !options.strict;
    comparison.differences.push_back(std::move(difference));
  }
  // Not in the order of either file, which may differ between hosts that are the same.
  std::sort(comparison.differences.begin(), comparison.differences.end(), [](const auto& a, const auto& b) {
    return std::tie(a.kind, a.subject, a.message) < std::tie(b.kind, b.subject, b.message);
  });
  return comparison;
}

}  // namespace

Comparison compareHosts(const Outline& reference, const Outline& host, const DiffOptions& options) {
  const Pairing byBusId(reference, host, Pairing::Method::BusId);
  auto ledger = ledgerFor(byBusId);
  const bool mostlyReaddressed = byBusId.devicesReaddressed() > byBusId.devicesInPlace();
  // One device at a new address has moved. Several may be firmware that numbers the buses differently.
  if (byBusId.devicesReaddressed() < 2 && !mostlyReaddressed) return conclude(ledger, options);
  const Pairing byStructure(reference, host, Pairing::Method::Structure);
  auto other = ledgerFor(byStructure);
  return conclude(mostlyReaddressed || other.entries.size() < ledger.entries.size() ? other : ledger,
                  options);
}

}  // namespace topo
