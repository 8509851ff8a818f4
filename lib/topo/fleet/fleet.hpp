#pragma once

#include <string>
#include <vector>

#include "topo/fleet/catalogue.hpp"
#include "topo/fleet/hosts.hpp"

namespace topo {

/// Hosts that are equal but for their particulars.
struct Variant {
  Ticket ticket;
  std::vector<std::size_t> hosts{};  ///< ascending indices into the fleet's
};

/// Largest first; of equals, the one whose first host came first.
inline bool comesFirst(const std::vector<std::size_t>& a, const std::vector<std::size_t>& b) {
  return a.size() != b.size() ? a.size() > b.size() : a < b;
}

/// The hosts that were read. Their tickets are the catalogue's.
struct Fleet : HostList {
  Catalogue catalogue{2};
  /// At most two nodes, which the user has named one by one. Each is then a variant of its own, and whole.
  bool isPair = false;

  /// The commonest first.
  std::vector<Variant> variants() const;
  Inventory inventoryOf(const Variant& variant) const;
  /// The hosts of each NVLink domain; nothing unless some domain has several.
  std::vector<std::vector<std::string>> domains() const;
  std::vector<std::string> namesOf(const std::vector<std::size_t>& indices) const;
};

}  // namespace topo
