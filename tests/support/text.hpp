#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo::test {

/// `text` with the first `from` replaced; it is an error if there is none.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const auto at = text.find(from);
  if (at == std::string::npos) throw Error("the text has no \"{}\" to replace", from);
  return std::move(text.replace(at, from.size(), to));
}

inline std::string replacedAll(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Each line of `text` between `before` and `after`. Empty lines are dropped.
inline std::string withEachLine(std::string_view text, std::string_view before, std::string_view after = "") {
  std::string out;
  for (const auto line : split(text, "\n")) out += fmt::format("{}{}{}\n", before, line, after);
  return out;
}

/// A host's output as clush and pdsh pass it on.
inline std::string labelled(const std::string& host, std::string_view text) {
  return withEachLine(text, host + ": ");
}

}  // namespace topo::test
