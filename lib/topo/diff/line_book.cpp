#include "topo/diff/line_book.hpp"

#include <algorithm>
#include <cstring>

namespace topo {
namespace {

/// Stands before each line in `LineDelta::departures`.
struct DepartureHeader {
  std::uint32_t lineNumber;
  std::uint32_t length;
};

}  // namespace

void LineBook::append(LineDelta& text, std::string_view line) {
  const auto number = text.lineCount++;
  if (number == lines_.size()) lines_.emplace_back(line);
  if (lines_[number] == line) return;
  const DepartureHeader header{number, static_cast<std::uint32_t>(line.size())};
  text.departures.append(reinterpret_cast<const char*>(&header), sizeof header).append(line);
}

std::string LineBook::unpack(const LineDelta& text) const {
  std::string out;
  std::uint32_t next = 0;
  for (std::string_view rest = text.departures; !rest.empty(); ++next) {
    DepartureHeader header{};
    std::memcpy(&header, rest.data(), sizeof header);
    while (next < header.lineNumber) out += lines_[next++];
    out += rest.substr(sizeof header, header.length);
    rest.remove_prefix(sizeof header + header.length);
  }
  while (next < text.lineCount) out += lines_[next++];
  return out;
}

}  // namespace topo
