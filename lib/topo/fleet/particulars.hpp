#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// What sets one host apart from others that are built and faring alike: its name, ids and counts.
class Particulars {
 public:
  /// Takes them out of a node. It keeps whether it had each, which of its ports share a GUID, which of its
  /// GPUs share an NVLink domain, and whether each count was zero.
  static Particulars takeFrom(Inventory& node);

  void restoreTo(Inventory& node) const;
  /// The search for rings tells adapters apart by these.
  void restoreGuidsTo(Inventory& node) const;
  void keepOnlyGuids();

  friend bool operator==(const Particulars&, const Particulars&) = default;

 private:
  std::vector<std::string> texts_;
  std::vector<std::int64_t> numbers_;
  std::vector<std::uint64_t> guids_;
  std::vector<Subnet> addresses_;
  std::uint64_t hash_ = 0;
};

}  // namespace topo
