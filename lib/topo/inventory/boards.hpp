#pragma once

#include <string_view>
#include <vector>

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A GPU that comes only on a board with others like it and the links between them, and never as a card.
struct Board {
  std::string_view model;
  std::uint32_t vendor;
  std::vector<std::uint32_t> devices;
  std::vector<std::size_t> gpuCounts;  ///< that a whole machine may have
  int links = 0;                       ///< of each GPU; 0 if it is not known
  bool isMesh = false;  ///< each GPU has one link to each of the others, so a share of the board has fewer
};

/// Null for a card, and for a model that is not known.
const Board* boardOf(const Device& device);

/// Whether it is a card made for games, to which the driver denies peer-to-peer transfers.
bool isGamingCard(const Device& device);

}  // namespace topo
