#pragma once

#include <string>

namespace topo {

/// The line of a log that shows something.
struct Evidence {
  static constexpr std::size_t kLongestText = 400;

  std::string file{};
  std::size_t line = 0;
  std::string text{};
  std::size_t order = 0;  ///< among the lines that were read, over all files
  std::string time{};     ///< `2026-01-02 03:04:05`, if the line starts with one
};

/// Lines of one kind: how many there are, and the first.
struct Sightings {
  std::size_t count = 0;
  Evidence first{};

  explicit operator bool() const { return count > 0; }
};

}  // namespace topo
