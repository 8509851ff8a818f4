#include "topo/job/log_line.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::size_t kLevelLength = std::string_view("NCCL INFO").size();

constexpr std::size_t kLongestHostName = 253;

/// Where a level is named in a line.
struct LevelMark {
  std::size_t start = kNotFound;
  std::size_t end = kNotFound;
  LogLine::Level level = LogLine::Level::Info;
};

LevelMark findLevel(std::string_view line, std::size_t from) {
  for (auto at = line.find('N', from); at != kNotFound && line.size() - at >= kLevelLength;
       at = line.find('N', at + 1)) {
    // With a length that is known here, the comparisons need no call.
    const std::string_view level(line.data() + at, kLevelLength);
    if (level == "NCCL INFO") return {at, at + kLevelLength};
    if (level == "NCCL WARN") return {at, at + kLevelLength, LogLine::Level::Warning};
    if (level == "NCCL ATTN") return {at, at + kLevelLength, LogLine::Level::Attention};
  }
  // RCCL's has no name of the library.
  const auto at = from == 0 ? line.find(kFatalMark) : kNotFound;
  return at != kNotFound ? LevelMark{at, at + kFatalMark.size(), LogLine::Level::Fatal} : LevelMark{};
}

/// Takes `:123` off the end.
std::optional<std::uint32_t> takeNumberBackwards(std::string_view& text) {
  auto start = text.size();
  while (start > 0 && isDigit(text[start - 1])) --start;
  if (start == 0 || text[start - 1] != ':') return std::nullopt;
  const auto number = parseInteger<std::uint32_t>(text.substr(start));
  text = text.substr(0, start - 1);
  return number;
}

/// The last `host:pid:thread [device]` in what stands before a level.
std::optional<LogLine> findSender(std::string_view before) {
  for (auto bracket = before.rfind(" ["); bracket != kNotFound && bracket > 0;
       bracket = before.rfind(" [", bracket - 1)) {
    auto rest = before.substr(0, bracket);
    const auto thread = takeNumberBackwards(rest);
    const auto process = thread ? takeNumberBackwards(rest) : std::nullopt;
    auto start = rest.size();
    while (start > 0 && rest.size() - start < kLongestHostName && isOfHostName(rest[start - 1])) --start;
    if (process && start < rest.size())
      return LogLine{.host = rest.substr(start), .process = *process, .thread = *thread};
  }
  return std::nullopt;
}

}  // namespace

std::optional<LogLine> takeMessage(std::string_view& line) {
  for (auto mark = findLevel(line, 0); mark.start != kNotFound; mark = findLevel(line, 0)) {
    auto found = findSender(line.substr(0, mark.start));
    const auto start = std::min(mark.end + 1, line.size());
    // A warning counts even without its sender, if its place in the library's source shows that it is one.
    const auto before = line.substr(0, mark.start);
    if (!found && mark.level != LogLine::Level::Info && mark.level != LogLine::Level::Fatal &&
        (trimmed(before).empty() || contains(before, ".c") || contains(before, ".h")))
      found = LogLine{.host = line.substr(0, 0)};
    if (!found) {
      line.remove_prefix(start);
      continue;
    }
    // Where the next message's host begins cannot be told from the end of this one, so that one gets the
    // whole word.
    const auto nextLevel = findLevel(line, start).start;
    const auto next =
        nextLevel != kNotFound ? findSender(line.substr(start, nextLevel - start)) : std::nullopt;
    const auto end =
        next ? static_cast<std::size_t>(next->host.data() - line.data()) : std::min(nextLevel, line.size());
    const auto hostStart = static_cast<std::size_t>(found->host.data() - line.data());
    found->level = mark.level;
    found->startsLine = hostStart == 0;
    found->message = line.substr(start, end - start);
    found->text = line.substr(hostStart, end - hostStart);
    found->isWhole = end == line.size();
    line.remove_prefix(end);
    return found;
  }
  return std::nullopt;
}

std::optional<Announcement> findAnnouncement(std::string_view text) {
  constexpr std::string_view kWords = "CCL version ";
  const auto at = text.find(kWords);
  if (at == kNotFound || at == 0 || !contains("NR", text.substr(at - 1, 1))) return std::nullopt;
  // Only a launcher's prefix may stand before it.
  const auto before = trimmed(text.substr(0, at - 1));
  if (!before.empty() && !contains(":])>|", before.substr(before.size() - 1))) return std::nullopt;
  auto rest = text.substr(at + kWords.size());
  rest.remove_prefix(std::min(rest.find_first_not_of(": "), rest.size()));
  const auto version = rest.substr(0, rest.find_first_not_of("0123456789."));
  const bool isWhole = split(version, ".").size() == 3;
  return isWhole ? std::optional(Announcement{text[at - 1] == 'R', version}) : std::nullopt;
}

std::string_view wordAfter(std::string_view text, std::string_view key) {
  const auto at = text.find(key);
  if (at == kNotFound) return "";
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find_first_of(" ,"));
}

}  // namespace topo
