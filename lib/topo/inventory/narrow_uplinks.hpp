#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A PCIe link that holds back the ports at or behind it on their way to the GPUs.
struct NarrowUplink {
  const Device* device;
  double bandwidth;  ///< GB/s, like the others
  std::size_t ports;
  double offered;  ///< by those ports together
  /// Two ports that outrun a link only together may be meant as each other's spare.
  bool isOutrunByOnePort;
};

/// The figures to go by: those of the hardware, or what a library reads in a file.
struct LinkFigureSource {
  /// Nothing for a link that is not known, or limits nothing.
  std::function<std::optional<double>(const Device&)> ofLink;
  /// Nothing for a port that is not used.
  std::function<std::optional<double>(const Port&)> ofPort;
  bool usesDataDirect = true;
};

/// Those behind another come before it.
std::vector<NarrowUplink> findNarrowUplinks(const Inventory& node, const LinkFigureSource& figures);

/// Whether ports of that many GB/s together are held back by a link. A NIC of the link's own generation, such
/// as 400 Gb/s on Gen5 x16, is 4% faster on paper.
constexpr bool outrunsLink(double ports, double link) {
  return ports > 1.1 * link;
}

}  // namespace topo
