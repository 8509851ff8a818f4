#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

inline constexpr std::string_view kWhitespace = " \t\r\n";
inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

constexpr bool isDigit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool isLetterOrDigit(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool isOfHostName(char c) {
  return isLetterOrDigit(c) || c == '-' || c == '.' || c == '_';
}

constexpr bool isSpace(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}
inline constexpr auto kHexDigitValues = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::int8_t i = 0; i < 16; ++i) values["0123456789abcdef"[i]] = values["0123456789ABCDEF"[i]] = i;
  return values;
}();
/// The value of a hexadecimal digit in either case, or -1.
constexpr int hexDigit(char c) {
  return kHexDigitValues[static_cast<unsigned char>(c)];
}
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view withoutUtf8Mark(std::string_view text) {
  return text.substr(text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

/// As `text.find`, but faster in a long text that is full of the first letter.
std::size_t findIn(std::string_view text, std::string_view part, std::size_t from = 0);
inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}
std::string lowerCase(std::string_view text);

/// Takes what stands before the first `separator` off `text`, and drops the separator. Without one it takes
/// all.
constexpr std::string_view takeUpTo(std::string_view& text, char separator) {
  const auto piece = text.substr(0, text.find(separator));
  text.remove_prefix(piece.size() < text.size() ? piece.size() + 1 : piece.size());
  return piece;
}

/// The pieces between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The word that follows the first `label`, past any white space; empty if there is none.
std::string_view valueAfter(std::string_view text, std::string_view label);

/// The whole of `text` as an integer. In base 16, `0x` is optional.
template <class T = int>
std::optional<T> parseInteger(std::string_view text, int base = 10) {
  if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) text.remove_prefix(2);
  T value{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (status != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The whole of `text` as an integer in decimal, or after `0x` in hexadecimal.
template <class T = int>
std::optional<T> parseDecimalOrHex(std::string_view text) {
  return parseInteger<T>(text, text.starts_with("0x") || text.starts_with("0X") ? 16 : 10);
}

/// The decimal number that `text` starts with: 2.5 for "2.5 GT/s".
std::optional<double> leadingNumber(std::string_view text);

/// Orders runs of digits by value: mlx5_2 before mlx5_10.
bool naturalLess(std::string_view a, std::string_view b);

/// How many letters must be added, dropped, changed or swapped to make one of the other.
std::size_t editDistance(std::string_view a, std::string_view b);

/// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> closestWord(std::string_view word,
                                            std::span<const std::string_view> candidates);

/// `text` with control characters and invalid UTF-8 spelt as escapes, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// The number of characters in UTF-8 text.
std::size_t characterCount(std::string_view text);

/// Where the UTF-8 character starts that has the byte at `offset`, which must be within the text.
std::size_t startOfCharacter(std::string_view text, std::size_t offset);

/// The start of UTF-8 text: as many whole characters as fit in that many bytes.
inline std::string_view cutTo(std::string_view text, std::size_t bytes) {
  return text.size() <= bytes ? text : text.substr(0, startOfCharacter(text, bytes));
}

/// The keys of a map, in its order.
std::vector<std::string> keysOf(const auto& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

/// "1 GPU", "2 GPUs".
std::string counted(std::size_t count, std::string_view noun);

/// "a, b, c and 4 more": at most `most` items by name.
std::string listed(const std::vector<std::string>& items, std::size_t most = 4);

/// A bandwidth or other measure to two decimals, without trailing zeros.
std::string formatNumber(double value);

}  // namespace topo
