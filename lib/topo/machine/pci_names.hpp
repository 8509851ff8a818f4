#pragma once

#include <map>
#include <string>

#include "topo/base/pci_ids.hpp"

namespace topo {

/// Product names: of recent accelerators from a table, and of the rest from the `pci.ids` of the machine that
/// topo runs on.
class PciNames {
 public:
  explicit PciNames(std::string database = {}) : database_(std::move(database)) {}
  /// Knows only the table if none is installed.
  static PciNames installed();

  /// `MT2910 Family [ConnectX-7]`, else the vendor's name, else nothing.
  std::string nameOf(const PciIds& ids) const;

 private:
  std::string lookUp(const PciIds& ids) const;

  std::string database_;
  mutable std::map<std::pair<std::optional<std::uint32_t>, std::optional<std::uint32_t>>, std::string> known_;
};

}  // namespace topo
