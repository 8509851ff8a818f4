#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// A run of bytes in a source text.
struct Span {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;

  static Span between(std::size_t begin, std::size_t end) {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end - begin)};
  }
  std::uint32_t end() const { return offset + length; }
};

/// Both count from 1; a column counts characters.
struct Position {
  int line = 0;
  int column = 0;
};

/// A named text that can say where an offset lies. Not for use by two threads at once.
class SourceText {
 public:
  SourceText() = default;
  SourceText(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  std::string_view at(Span span) const { return text().substr(span.offset, span.length); }

  int line(std::size_t offset) const;
  /// Asking in ascending order takes linear time in all, however long the lines are.
  Position position(std::size_t offset) const;
  /// The line around `offset`, without its ending.
  Span lineAround(std::size_t offset) const;
  /// `name:line`, to start a message.
  std::string place(std::size_t offset) const;

 private:
  std::string name_;
  std::string text_;
  mutable std::vector<std::uint32_t> lineStarts_;
  mutable bool hasFoundAllLines_ = false;
  mutable std::size_t lastOffset_ = 0;
  mutable Position lastPosition_;
};

}  // namespace topo
