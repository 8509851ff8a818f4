#pragma once

#include <deque>

#include "topo/diff/difference.hpp"
#include "topo/diff/pairing.hpp"

namespace topo {

Part partOf(const Inventory& node, const Device& device);
Part partOf(const Inventory& node, const Port& port);
Part partOf(const Inventory& node, const NumaNode& numaNode);

/// The differences found so far under one pairing.
struct Ledger {
  /// A difference, with what it concerns in the reference, if that is a port or a device with all behind it.
  struct Entry {
    Difference difference;
    const Device* branch = nullptr;
    const Port* port = nullptr;
  };

  const Pairing& pairing;
  std::deque<Entry> entries{};
  Difference* causeOfRenames = nullptr;  ///< a NIC that came or went

  /// A device of the reference by the id that it has on the host, where someone will look for it.
  Part partOnHost(const Device& device) const;

  // Each of these is for something that the reference has.
  Difference& add(DifferenceKind kind, const Device& device, Compared before, Compared after);
  Difference& add(DifferenceKind kind, const Port& port, const Port* partner, Compared before,
                  Compared after);
  Difference& add(DifferenceKind kind, const NumaNode& numaNode, Compared before, Compared after);
  Difference& add(Entry entry) { return entries.emplace_back(std::move(entry)).difference; }
};

/// What is missing, added, moved or in another order, and the NUMA nodes.
void compareLayout(Ledger& ledger);
/// The values of the devices that both hosts have.
void compareDevices(Ledger& ledger);
void comparePeerLinks(Ledger& ledger);
/// Firmware, modes, link rates, ACS, the IOMMU and peer memory, as `release` sees it.
void compareMachineFacts(Ledger& ledger, const Release& release);
/// The fields that name their kind of difference: those of the host, its NUMA nodes and its devices, and
/// those of a port.
void compareMeasuredFields(Ledger& ledger);
void compareMeasuredFields(Ledger& ledger, const Port& was, const Port& is);
/// What may change while a host runs: whether devices answer, links, fabrics and error counts.
void compareStates(Ledger& ledger, DiffOptions::Relation relation);

}  // namespace topo
