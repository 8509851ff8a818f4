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

/// The NVLinks of a model that uses fewer than its chip has, and whose driver may list the others as
/// inactive.
std::optional<int> wiredLinksOf(const PciIds& ids);

/// The GPUs of a board are fewer or more than it has, or all have fewer links than it gives them.
struct BoardShortfall {
  enum class Kind : std::uint8_t { Gpus, Links };

  Kind kind;
  const Board* board;
  std::int64_t found;       ///< the GPUs on the bus, or the most links that any has
  std::int64_t due = 0;     ///< of the links
  bool mayBeShare = false;  ///< a guest with these GPUs would have no more links, and this may be one
};

/// A guest's usual share of a board is none, and nor is a library's dump, which holds only the GPUs of its
/// job.
std::vector<BoardShortfall> findBoardShortfalls(const Inventory& node);
std::string describe(const BoardShortfall& shortfall);

/// Whether it is a card made for games, to which the driver denies peer-to-peer transfers.
bool isGamingCard(const Device& device);

/// Whether the node has several GPUs, and its driver, or failing that their model, says that none has P2P.
bool lacksP2p(const Inventory& node);

/// Whether C2C joins its GPUs to the CPU, as on Grace.
bool hasC2c(const Inventory& node);

}  // namespace topo
