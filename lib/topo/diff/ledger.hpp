#pragma once

#include <fmt/format.h>

#include <deque>

#include "topo/diff/difference.hpp"
#include "topo/diff/pairing.hpp"

namespace topo {

/// The differences found so far under one pairing, each with the element that it concerns.
struct Ledger {
  struct Entry {
    Difference difference;
    const Element* before;  ///< in the reference; null for what was added
  };

  const Pairing& pairing;
  std::deque<Entry> entries{};
  Difference* causeOfRenames = nullptr;  ///< a NIC that came or went

  template <class... Args>
  Difference& add(DifferenceKind kind, const Element* before, const Element& subject,
                  fmt::format_string<Args...> message, Args&&... args) {
    const auto key = subject.tag == Tag::Pci ? Key::BusId : subject.tag == Tag::Cpu ? Key::NumaId : Key::Name;
    entries.push_back(
        {{kind, std::string(subject.text(key)), fmt::format(message, std::forward<Args>(args)...)}, before});
    return entries.back().difference;
  }
  /// For a difference of something that the reference has.
  template <class... Args>
  Difference& add(DifferenceKind kind, const Element& before, fmt::format_string<Args...> message,
                  Args&&... args) {
    return add(kind, &before, before, message, std::forward<Args>(args)...);
  }
};

/// What is missing, added, moved or in another order, and the NUMA nodes.
void compareLayout(Ledger& ledger);
/// The values of the devices that both hosts have.
void compareDevices(Ledger& ledger);
void comparePeerLinks(Ledger& ledger);

}  // namespace topo
