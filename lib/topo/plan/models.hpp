#pragma once

#include <optional>

#include "topo/plan/search_space.hpp"

namespace topo {

/// The nodes for which RCCL has fixed rings, and whose rule is known.
enum class BuiltInModel : std::uint8_t { Chordal, Mesh };

/// How a node stands to a release's built-in models.
struct ModelFit {
  /// What keeps a node that is nearly the mesh from matching it.
  enum class Miss : std::uint8_t { None, GpuLink, Nic, NicPlaces };

  std::optional<BuiltInModel> model{};
  int channels = 0;
  int sharesOfTotal = 0;  ///< each channel is given one such share of what a GPU's links carry
  Miss miss = Miss::None;
  bool mayMatchAnother = false;     ///< a model whose rule is not known
  std::optional<int> channelCap{};  ///< of the search that runs for want of a match
};

ModelFit fitModels(const SearchSpace& space);

}  // namespace topo
