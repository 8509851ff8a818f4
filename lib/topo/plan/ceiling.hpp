#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "topo/plan/channel.hpp"

namespace topo {

/// The most that any attempt with some settings could find. Most attempts cannot beat the best so far, and
/// this tells so without running them.
struct Ceiling {
  int channels;
  int hopsOfChannel;  ///< the fewest
};

class Ceilings {
 public:
  /// The space must outlive it.
  explicit Ceilings(const SearchSpace& space);

  /// Of a ring or a tree.
  const Ceiling& of(const AttemptSettings& settings);

 private:
  const SearchSpace& space_;
  std::vector<std::vector<GpuSet>> partitions_;  ///< of the GPUs, by what they hang from
  std::map<std::tuple<GraphPattern, double, double, PathType, PathType>, Ceiling> known_;
};

}  // namespace topo
