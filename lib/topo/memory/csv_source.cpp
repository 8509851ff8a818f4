#include "topo/memory/csv_source.hpp"

#include <algorithm>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/packing.hpp"
#include "topo/base/text.hpp"

namespace topo {

int CsvSource::read(char* buffer, int size) {
  // The parser takes a short read for the end of the file.
  std::size_t filled = 0;
  while (const auto got = file_.read(buffer + filled, static_cast<std::size_t>(size) - filled)) filled += got;
  if (atStart_) refusePacked(file_.name(), {buffer, filled});
  if (std::exchange(atStart_, false) && std::string_view(buffer, filled).starts_with(kUtf8Mark))
    std::fill_n(buffer, kUtf8Mark.size(), ' ');
  // The line was ended by the carriage return at the end of the last block.
  if (filled > 0 && std::exchange(endedInReturn_, buffer[filled - 1] == '\r') && buffer[0] == '\n')
    buffer[0] = ' ';
  for (char& c : std::span(buffer, filled)) {
    if (static_cast<unsigned char>(c) > '"') continue;
    if (c == '"') inQuotes_ = !inQuotes_;
    if (c == '\0')
      throw Error("{}:{}: not a CSV file in UTF-8: it holds a NUL byte", file_.name(), lineOf(row_, folds_));
    if (c == '\r' && (&c + 1 == buffer + filled || (&c)[1] != '\n'))
      c = '\n';  // as spreadsheets on the Mac end lines
    if (c != '\n') continue;
    if (!inQuotes_) {
      ++row_;
      continue;
    }
    c = ' ';
    if (folds_.empty() || folds_.back().first != row_)
      folds_.emplace_back(row_, folds_.empty() ? 0 : folds_.back().second);
    ++folds_.back().second;
  }
  return static_cast<int>(filled);
}

std::size_t CsvSource::lineOf(std::size_t row, const Folds& folds) {
  const auto later =
      std::partition_point(folds.begin(), folds.end(), [&](const auto& fold) { return fold.first < row; });
  return row + (later == folds.begin() ? 0 : later[-1].second);
}

}  // namespace topo
