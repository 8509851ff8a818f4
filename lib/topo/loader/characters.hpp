// How the libraries' grammar takes single characters, for the two halves of the TagScanner.
#pragma once

#include <fmt/format.h>
#include <array>
#include <string>
#include <string_view>

#include "topo/base/text.hpp"

namespace topo {

/// A tab does not end a name: to the libraries it is a letter.
inline constexpr auto kEndsName = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view(" \n\r=/><")) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

inline std::size_t endOfName(std::string_view text, std::size_t at) {
  while (at < text.size() && !kEndsName[static_cast<unsigned char>(text[at])]) ++at;
  return at;
}

inline std::size_t endOfSpace(std::string_view text, std::size_t at) {
  while (at < text.size() && isSpace(text[at])) ++at;
  return at;
}

inline bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Whether `name=` starts at `at`.
inline bool startsAttribute(std::string_view text, std::size_t at) {
  const auto start = at;
  while (at < text.size() && isNameCharacter(text[at])) ++at;
  return at > start && text.substr(at).starts_with('=');
}

inline std::string expectedEnd(char got) {
  return fmt::format("XML Parse : expected >, got '{}'", got);
}

inline constexpr std::string_view kExpectedQuote = "XML Parse : Expected (double) quote.";

}  // namespace topo
