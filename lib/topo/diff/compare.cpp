#include "topo/diff/compare.hpp"

#include <algorithm>

#include "topo/detect/opener.hpp"
#include "topo/diff/direction.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/diff/library_dumps.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/inventory/names.hpp"
#include "topo/trim/scope.hpp"

namespace topo {
namespace {

std::map<const Device*, NetworkAccess> findNetworkAccess(const Inventory& node, const Release& release) {
  const PathMatrix matrix(node, release);
  std::map<const Device*, NetworkAccess> found;
  for (const auto& accelerator : matrix.accelerators()) {
    auto& access = found[accelerator.device];
    const auto nearest = matrix.nearestNets(accelerator);
    if (nearest.empty()) continue;
    access = {matrix.between(accelerator, *nearest.front()), {}, nearest.front()->device};
    for (const auto* net : nearest) access.ports.push_back(net->port);
  }
  return found;
}

/// The difference that most narrowly concerns a GPU or its former NIC; failing that, any that changes paths.
Difference* likeliestCause(Ledger& ledger, const Device& gpu, const NetworkAccess& former) {
  const auto breadth = [&](const Ledger::Entry& entry) {
    if (entry.port != nullptr && !former.ports.empty() && entry.port == former.ports.front())
      return std::size_t{0};
    const bool concerns =
        entry.branch != nullptr &&
        (entry.branch->contains(gpu) || (former.nic != nullptr && entry.branch->contains(*former.nic)));
    return concerns ? entry.branch->descendantCount + 1 : SIZE_MAX;
  };
  Ledger::Entry* best = nullptr;
  for (auto& entry : ledger.entries) {
    if (changesPaths(entry.difference.kind) && (best == nullptr || breadth(entry) < breadth(*best)))
      best = &entry;
  }
  return best != nullptr ? &best->difference : nullptr;
}

std::string titleWithHost(const Inventory& node, const Device& device) {
  return titleOf(device) + hostSuffix(node, device.host);
}

void noteRenamedNeighbours(Ledger& ledger, const std::map<const Device*, NetworkAccess>& before) {
  const auto gpus = ledger.pairing.before().accelerators();
  for (auto& entry : ledger.entries) {
    if (entry.difference.kind != DifferenceKind::NicName) continue;
    for (const auto* gpu : gpus) {
      if (before.contains(gpu) && std::ranges::count(before.at(gpu).ports, entry.port) > 0)
        entry.difference.consequences.emplace_back(IsBeside{titleWithHost(ledger.pairing.before(), *gpu)});
    }
  }
}

void noteChangedPaths(Ledger& ledger, const std::map<const Device*, NetworkAccess>& before,
                      const Release& release) {
  if (std::ranges::none_of(ledger.entries,
                           [](const auto& entry) { return changesPaths(entry.difference.kind); }))
    return;
  const auto after = findNetworkAccess(ledger.pairing.after(), release);
  for (const auto* gpu : ledger.pairing.before().accelerators()) {
    const auto was = before.find(gpu);
    const auto is = after.find(ledger.pairing.afterOf(*gpu));
    if (was == before.end() || is == after.end()) continue;
    const auto& former = was->second.path;
    const auto& present = is->second.path;
    if (former.type == present.type && former.bandwidth == present.bandwidth) continue;
    likeliestCause(ledger, *gpu, was->second)
        ->consequences.emplace_back(
            NearestNicChanged{titleWithHost(ledger.pairing.before(), *gpu), former, present});
  }
}

/// Only where the layout is the same; otherwise that is what differs.
void noteShiftedBusIds(Ledger& ledger) {
  const auto isOfLayout = [](const Ledger::Entry& entry) {
    using enum DifferenceKind;
    const auto kind = entry.difference.kind;
    return kind == Missing || kind == Added || kind == Moved || kind == Numa;
  };
  if (std::ranges::any_of(ledger.entries, isOfLayout)) return;
  const auto& pairing = ledger.pairing;
  Parts before;
  Parts after;
  for (const auto* device : pairing.before().endpoints()) {
    const auto* partner = pairing.afterOf(*device);
    if (partner == nullptr || partner->address == device->address) continue;
    before.push_back(partOf(pairing.before(), *device));
    after.push_back(partOf(pairing.after(), *partner));
  }
  if (!before.empty())
    ledger.add({{DifferenceKind::BusIds, {}, std::nullopt, std::move(before), std::move(after)}}).isNote =
        true;
}

bool isInScope(const Ledger::Entry& entry, const Pairing& pairing, const Selection& selection) {
  if (entry.port != nullptr) return Scope(pairing.before(), selection).covers(*entry.port);
  if (entry.branch != nullptr) return Scope(pairing.before(), selection).covers(*entry.branch);
  const Scope host(pairing.after(), selection);
  const auto& subject = entry.difference.subject;
  const auto port = std::ranges::find(pairing.after().ports, subject.id, &Port::label);
  return subject.kind == Part::Kind::Port && port != pairing.after().ports.end()
             ? host.covers(*port)
             : host.covers(entry.difference.device);
}

/// Makes one difference of those, in order, that have the same kind and values.
void gatherAlike(std::vector<Difference>& differences) {
  std::vector<Difference> gathered;
  std::map<std::tuple<DifferenceKind, Compared, Compared>, std::size_t> placeOfFirst;
  for (auto& difference : differences) {
    const auto place =
        infoOf(difference.kind).isGathered
            ? placeOfFirst
                  .try_emplace({difference.kind, difference.before, difference.after}, gathered.size())
                  .first->second
            : gathered.size();
    if (place == gathered.size()) {
      gathered.push_back(std::move(difference));
      continue;
    }
    gathered[place].alike.push_back(std::move(difference.subject));
    std::ranges::move(difference.consequences, std::back_inserter(gathered[place].consequences));
  }
  differences = std::move(gathered);
}

Ledger ledgerFor(const Pairing& pairing) {
  Ledger ledger{pairing};
  compareLayout(ledger);
  compareDevices(ledger);
  comparePeerLinks(ledger);
  return ledger;
}

Comparison conclude(Ledger& ledger, const DiffOptions& options) {
  Comparison comparison{{}, ledger.pairing.method() == Pairing::Method::Structure};
  for (auto& entry : ledger.entries) {
    if (options.ignored.contains(entry.difference.kind) ||
        (!options.selection.empty() && !isInScope(entry, ledger.pairing, options.selection)))
      continue;
    entry.difference.isNote = entry.difference.isNote && !options.strict;
    comparison.differences.push_back(std::move(entry.difference));
  }
  // Not in the order of either file, which may differ between hosts that are the same.
  std::sort(comparison.differences.begin(), comparison.differences.end());
  gatherAlike(comparison.differences);
  return comparison;
}

}  // namespace

HostComparer::HostComparer(const Inventory& reference, DiffOptions options)
    : reference_(reference),
      options_(std::move(options)),
      release_(options_.release.over(releaseOf(reference))),
      access_(findNetworkAccess(reference, release_)) {}

Comparison HostComparer::compare(const Inventory& host) const {
  if (!reference_.isLibrarysDump() && !host.isLibrarysDump()) return compareAsListed(host);
  auto before = reference_;
  auto after = host;
  setAsideHabitsOfDumps(before, after);
  return before == reference_ ? compareAsListed(after)
                              : HostComparer(before, options_).compareAsListed(after);
}

Comparison HostComparer::compareAsListed(const Inventory& host) const {
  const auto finish = [&](Ledger& ledger) {
    compareMachineFacts(ledger, release_);
    compareMeasuredFields(ledger);
    compareStates(ledger, options_.relation);
    if (ledger.pairing.method() == Pairing::Method::Structure) noteShiftedBusIds(ledger);
    noteRenamedNeighbours(ledger, access_);
    noteChangedPaths(ledger, access_, release_);
    weighDifferences(ledger);
    return conclude(ledger, options_);
  };
  const Pairing byBusId(reference_, host, Pairing::Method::BusId);
  auto ledger = ledgerFor(byBusId);
  const bool mostlyReaddressed = byBusId.isMostlyReaddressed();
  // One device at a new address has moved. Several may be firmware that numbers the buses differently.
  if (byBusId.devicesReaddressed() < 2 && !mostlyReaddressed) return finish(ledger);
  const Pairing byStructure(reference_, host, Pairing::Method::Structure);
  auto other = ledgerFor(byStructure);
  return finish(mostlyReaddressed || other.entries.size() < ledger.entries.size() ? other : ledger);
}

}  // namespace topo
