#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "topo/base/source_text.hpp"

namespace topo {

/// The paths of a run over many files, which are most of what it keeps in memory, packed into one text.
class PathList {
 public:
  void add(std::string_view path) {
    spans_.push_back(Span::between(text_.size(), text_.size() + path.size()));
    text_ += path;
  }
  /// Sorts those that were added since there were `first`.
  void sortFrom(std::size_t first) {
    std::ranges::sort(spans_.begin() + static_cast<std::ptrdiff_t>(first), spans_.end(), {},
                      [&](Span span) { return at(span); });
  }

  std::size_t size() const { return spans_.size(); }
  std::string_view operator[](std::size_t index) const { return at(spans_[index]); }

 private:
  std::string_view at(Span span) const { return std::string_view(text_).substr(span.offset, span.length); }

  std::string text_;
  std::vector<Span> spans_;
};

}  // namespace topo
