#include "topo/job/wrapped_lines.hpp"

#include <nlohmann/json.hpp>

#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// Where the string that opens at `quote` ends; nothing if it does not.
std::optional<std::size_t> endOfString(std::string_view line, std::size_t quote) {
  for (auto at = quote + 1; at < line.size(); ++at) {
    if (line[at] == '"' && !line.substr(at + 1).starts_with('"')) return at + 1;
    if (line[at] == '\\' || line[at] == '"') ++at;
  }
  return std::nullopt;
}

bool isKeyOfOutput(std::string_view quoted) {
  constexpr auto kKeys =
      std::to_array<std::string_view>({"log", "message", "msg", "textpayload", "line", "body", "_raw"});
  return std::ranges::count(kKeys, lowerCase(quoted.substr(1, quoted.size() - 2))) > 0;
}

}  // namespace

std::optional<std::string> unwrapLine(std::string_view line) {
  auto quote = line.find('"');
  if (quote == std::string_view::npos) return std::nullopt;
  // A wrapper's first string opens the line, an object or a field, and no message of the library stands
  // before it.
  const auto before = trimmed(line.substr(0, quote));
  if ((!before.empty() && !before.ends_with('{') && !before.ends_with(',')) || contains(before, "CCL") ||
      contains(before, "[FATAL"))
    return std::nullopt;
  std::string_view best;
  std::tuple<bool, bool, std::size_t> bestMerit;
  for (std::string_view previous; quote != std::string_view::npos;) {
    const auto end = endOfString(line, quote);
    if (!end) break;
    const auto piece = line.substr(quote, *end - quote);
    const std::tuple merit(contains(piece, "CCL "), !previous.empty() && isKeyOfOutput(previous),
                           piece.size());
    if (merit > bestMerit) std::tie(best, bestMerit) = std::tie(piece, merit);
    previous = piece;
    quote = line.find('"', *end);
  }
  if (best.empty() || (contains(line, "CCL ") && !contains(best, "CCL "))) return std::nullopt;
  const auto text = nlohmann::json::parse(best, nullptr, false);
  // CSV has no escapes but for the quote.
  return text.is_string() ? text.get<std::string>() : std::string(best.substr(1, best.size() - 2));
}

}  // namespace topo
