#pragma once

#include <span>

#include "topo/plan/search_space.hpp"

namespace topo {

/// The speeds at which a search tries channels, and the two limits that choose the first of them.
struct Ladder {
  explicit Ladder(const SearchSpace& space);

  /// The highest rung at which that many channels could fit; failing any, the lowest.
  std::size_t firstRung(GraphPattern pattern, int leastChannels) const;
  /// The highest rung that is not above a speed; failing any, the lowest.
  std::size_t rungAtMost(double speed) const;

  std::span<const double> rungs;  ///< highest first
  double widest = 0;              ///< the most that any one channel could carry
  double total = 0;               ///< the most that any GPU could carry over all channels
  std::size_t gpuCount;
};

/// Speeds are sums and products of decimals, so those that are this close are equal.
inline constexpr double kSameSpeed = 1e-6;

}  // namespace topo
