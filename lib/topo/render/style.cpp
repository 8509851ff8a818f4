#include "topo/render/style.hpp"

#include <fmt/format.h>

#include <array>

#include "topo/base/text.hpp"

namespace topo {

std::string Style::operator()(Ink ink, std::string_view text) const {
  constexpr std::array<std::string_view, 7> kCodes{"", "1", "2", "1;31", "32", "33", "36"};
  if (!colour || ink == Ink::Plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(ink)), printable(text));
}

std::string Table::str(const Style& style) const {
  const auto widthOf = [](const Cell& cell) { return characterCount(printable(cell.text)); };
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::string out;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += style(row[i].ink, row[i].text);
      out.append(widths[i] - widthOf(row[i]) + 2, ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out;
}

}  // namespace topo
