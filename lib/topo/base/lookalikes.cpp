#include "topo/base/lookalikes.hpp"

#include <algorithm>
#include <array>

namespace topo {
namespace {

struct Lookalike {
  std::string_view spelling;
  std::string_view plain;
  std::string_view description;
};

constexpr std::string_view kCurlyQuotes = "curly quotes in place of straight ones";
constexpr std::string_view kOddSpace = "a no-break space in place of a plain one";
constexpr std::string_view kDash = "a dash in place of a hyphen";

constexpr auto kLookalikes = std::to_array<Lookalike>({
    {"\u201c", "\"", kCurlyQuotes},
    {"\u201d", "\"", kCurlyQuotes},
    {"\u201e", "\"", kCurlyQuotes},
    {"\u2018", "'", kCurlyQuotes},
    {"\u2019", "'", kCurlyQuotes},
    {kNoBreakSpace, " ", kOddSpace},
    {"\u202f", " ", kOddSpace},
    {"\u2011", "-", kDash},
    {"\u2013", "-", kDash},
    {"\u2212", "-", kDash},
    {"\u200b", "", "an invisible space"},
});

const Lookalike* lookalikeAtStart(std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text[0]) < 0x80) return nullptr;
  const auto* found = std::ranges::find_if(
      kLookalikes, [&](const Lookalike& each) { return text.starts_with(each.spelling); });
  return found != kLookalikes.end() ? found : nullptr;
}

}  // namespace

std::optional<std::string_view> lookalikeIn(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const auto* found = lookalikeAtStart(text)) return found->description;
  }
  return std::nullopt;
}

std::string withoutLookalikes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto* found = lookalikeAtStart(text);
    plain += found != nullptr ? found->plain : text.substr(0, 1);
    text.remove_prefix(found != nullptr ? found->spelling.size() : 1);
  }
  return plain;
}

std::size_t lookalikeLength(std::string_view text) {
  const auto* found = lookalikeAtStart(text);
  return found != nullptr ? found->spelling.size() : 0;
}

std::string_view withoutOuterQuotes(std::string_view text) {
  const auto strip = [&](std::string_view quote) {
    if (text.starts_with(quote)) text.remove_prefix(quote.size());
    if (text.ends_with(quote)) text.remove_suffix(quote.size());
  };
  for (const auto& lookalike : kLookalikes) {
    if (lookalike.description == kCurlyQuotes) strip(lookalike.spelling);
  }
  strip("\"");
  return text;
}

}  // namespace topo
