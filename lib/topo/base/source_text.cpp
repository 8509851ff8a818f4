#include "topo/base/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

int SourceText::line(std::size_t offset) const {
  // The text is searched only as far as the end of the last line that was asked for.
  if (lineStarts_.empty()) lineStarts_.push_back(0);
  while (lineStarts_.back() <= offset && !hasFoundAllLines_) {
    const auto end = text_.find('\n', lineStarts_.back());
    hasFoundAllLines_ = end == std::string::npos;
    if (!hasFoundAllLines_) lineStarts_.push_back(static_cast<std::uint32_t>(end + 1));
  }
  return static_cast<int>(std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) -
                          lineStarts_.begin());
}

Position SourceText::position(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  const int number = line(offset);
  if (number != lastPosition_.line || offset < lastOffset_) {
    lastOffset_ = lineStarts_[static_cast<std::size_t>(number - 1)];
    lastPosition_ = {number, 1};
  }
  lastPosition_.column += static_cast<int>(characterCount(at(Span::between(lastOffset_, offset))));
  lastOffset_ = offset;
  return lastPosition_;
}

Span SourceText::lineAround(std::size_t offset) const {
  const auto number = static_cast<std::size_t>(line(offset));
  const std::size_t begin = lineStarts_[number - 1];
  std::size_t end = number < lineStarts_.size() ? lineStarts_[number] - 1 : text_.size();
  if (end > begin && text_[end - 1] == '\r') --end;
  return Span::between(begin, end);
}

std::string SourceText::place(std::size_t offset) const {
  return fmt::format("{}:{}", name_, line(offset));
}

}  // namespace topo
