#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// A text stored as the lines in which it departs from a LineBook.
struct LineDelta {
  std::uint32_t lineCount = 0;
  std::string departures;
};

/// Remembers the first line that it sees at each line number. A fleet's documents are nearly all the same
/// lines, so each of them can then be kept in a small fraction of its size.
class LineBook {
 public:
  /// `line` includes its ending, if it has one.
  void append(LineDelta& text, std::string_view line);
  std::string unpack(const LineDelta& text) const;

 private:
  std::vector<std::string> lines_;
};

}  // namespace topo
