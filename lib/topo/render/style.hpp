#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace topo {

enum class Ink : std::uint8_t { Plain, Bold, Dim, Red, Green, Yellow, Cyan };

/// Whether text for people is coloured.
struct Style {
  bool colour = false;
  bool isForTerminal = false;

  /// `text` made printable, and in that ink if colour is on.
  std::string operator()(Ink ink, std::string_view text) const;
};

/// Left-aligned columns, two spaces apart.
class Table {
 public:
  struct Cell {
    std::string text;
    Ink ink = Ink::Plain;
  };
  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  std::string str(const Style& style) const;

 private:
  std::vector<std::vector<Cell>> rows_;
};

/// What to put before a tree's line, and before the lines of its children.
struct Branch {
  std::string own;
  std::string children;

  Branch below(bool isLast) const {
    return {children + (isLast ? "└─ " : "├─ "), children + (isLast ? "   " : "│  ")};
  }
};

}  // namespace topo
