#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace topo {

/// Numbers from 0, each in a set of its own until it is joined with another.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The least number in its set.
  std::uint32_t rootOf(std::uint32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }
  void join(std::uint32_t one, std::uint32_t other) {
    one = rootOf(one);
    other = rootOf(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace topo
