#include "topo/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace topo {
namespace {

bool isContinuation(char c) {
  return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U;
}

/// The length of the printable character that starts `text`, or 0.
std::size_t printableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if (!isContinuation(c)) return 0;
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
  }
  const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool reordersText = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool invisible = code == 0xfeff || code == 0xfffe || code == 0xffff;
  return code < least || code > 0x10ffff || surrogate || reordersText || invisible ? 0 : length;
}

}  // namespace

std::size_t findIn(std::string_view text, std::string_view part, std::size_t from) {
  const auto* found =
      from < text.size() ? memmem(&text[from], text.size() - from, part.data(), part.size()) : nullptr;
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const auto found = separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    const auto end = std::min(found, text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::optional<double> leadingNumber(std::string_view text) {
  if (text.empty() || !(isDigit(text[0]) || text[0] == '-' || text[0] == '.')) return std::nullopt;
  double value = 0;
  const auto status = std::from_chars(text.data(), text.data() + text.size(), value).ec;
  // The bound also rules out "-inf" and "-nan".
  return status == std::errc{} && value > -1e15 && value < 1e15 ? std::optional(value) : std::nullopt;
}

bool naturalLess(std::string_view a, std::string_view b) {
  const auto takeNumber = [](std::string_view& text) {
    auto digits = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::pair(digits.size(), digits);
  };
  auto x = a;
  auto y = b;
  while (!x.empty() && !y.empty()) {
    if (isDigit(x[0]) && isDigit(y[0])) {
      const auto m = takeNumber(x);
      const auto n = takeNumber(y);
      if (m != n) return m < n;
    } else {
      if (x[0] != y[0]) return x[0] < y[0];
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return x.empty() && y.empty() ? a < b : x.empty();
}

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> beforeLast(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    beforeLast.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], beforeLast[j - 2] + 1);
    }
  }
  return row.back();
}

std::optional<std::string_view> closestWord(std::string_view word,
                                            std::span<const std::string_view> candidates) {
  if (word.size() > 64) return std::nullopt;
  const auto lower = lowerCase(word);
  std::optional<std::string_view> best;
  std::size_t bestDistance = word.size() <= 4 ? 2 : 3;
  for (const auto candidate : candidates) {
    const auto distance = editDistance(lower, lowerCase(candidate));
    if (distance < bestDistance) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best;
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto ascii = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }) - text.begin());
    const auto length = ascii > 0 ? ascii : printableLength(text);
    if (length > 0) {
      out.append(text.substr(0, length));
    } else if (text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
      out += text[0] == '\n' ? "\\n" : text[0] == '\t' ? "\\t" : "\\r";
    } else {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::size_t startOfCharacter(std::string_view text, std::size_t offset) {
  while (offset > 0 && characterCount(text.substr(offset, 1)) == 0) --offset;
  return offset;
}

std::size_t characterCount(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), isContinuation));
}

std::string counted(std::size_t count, std::string_view noun) {
  const bool sibilant = noun.ends_with("ch") || noun.ends_with('s');
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : sibilant ? "es" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  const auto named = std::min(most, items.size());
  std::string out;
  for (std::size_t i = 0; i < named; ++i) {
    if (i > 0) out += i + 1 == items.size() ? " and " : ", ";
    out += items[i];
  }
  if (named < items.size()) out += fmt::format(" and {} more", items.size() - named);
  return out;
}

std::string formatNumber(double value) {
  auto text = value > 0 && value < 0.1 ? fmt::format("{:.4f}", value) : fmt::format("{:.2f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string_view valueAfter(std::string_view text, std::string_view label) {
  const auto at = text.find(label);
  if (at == std::string_view::npos) return "";
  const auto rest = trimmed(text.substr(at + label.size()));
  return rest.substr(0, rest.find_first_of(kWhitespace));
}

}  // namespace topo
