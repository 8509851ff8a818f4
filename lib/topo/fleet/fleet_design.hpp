#pragma once

#include <string>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// The hosts of a fleet that are of one design.
struct FleetDesign {
  std::string name;                  ///< `A`, `B`, ...
  Inventory best;                    ///< the expected node, or else the best of them
  std::vector<std::size_t> hosts{};  ///< indices into the fleet's
};

/// The name of a fleet's first design, its second and so on, as a spreadsheet names its columns.
inline std::string designNameOf(std::size_t index) {
  constexpr std::size_t kLetters = 26;
  return (index < kLetters ? "" : designNameOf(index / kLetters - 1)) +
         static_cast<char>('A' + index % kLetters);
}

}  // namespace topo
