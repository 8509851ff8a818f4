#include "topo/network/dump_line.hpp"

#include <array>
#include <charconv>
#include <utility>
#include "topo/base/text.hpp"

namespace topo {
namespace {

using Kind = Unit::Kind;

/// Takes a line apart from the left. White space may stand between any two parts, or none.
class DumpCursor {
 public:
  explicit DumpCursor(std::string_view line) : rest_(line) {}

  bool skip(std::string_view literal) {
    skipSpaces();
    if (!rest_.starts_with(literal)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  template <class T>
  bool take(T& number, int base = 10) {
    skipSpaces();
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number, base);
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return status == std::errc{};
  }

  std::string_view takeWord() {
    skipSpaces();
    const auto word = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string_view takeBefore(char end) { return takeUpTo(rest_, end); }
  std::string_view rest() const { return rest_; }

 private:
  void skipSpaces() {
    while (!rest_.empty() && isSpace(rest_.front())) rest_.remove_prefix(1);
  }

  std::string_view rest_;
};

struct KindSpelling {
  Kind kind;
  std::string_view inHeader;
  std::string_view inId;
  std::string_view inList;
};
constexpr auto kKindSpellings = std::to_array<KindSpelling>({{Kind::Switch, "Switch", "\"S-", "SW"},
                                                             {Kind::Adapter, "Ca", "\"H-", "CA"},
                                                             {Kind::Router, "Rt", "\"R-", "RT"}});

bool takeKind(DumpCursor& cursor, std::string_view KindSpelling::*spelling, Kind& kind) {
  for (const auto& each : kKindSpellings) {
    kind = each.kind;
    if (cursor.skip(each.*spelling)) return true;
  }
  return false;
}

/// `"S-aa00000000001000"`.
bool takeNodeId(DumpCursor& cursor, DumpEnd& end) {
  return takeKind(cursor, &KindSpelling::inId, end.kind) && cursor.take(end.id, 16) && cursor.skip("\"");
}

/// `[1]`, and then any of `[ext 5]`, ibdiagnet's `(1/1/1)` and the port's GUID in parentheses.
bool takePort(DumpCursor& cursor, DumpEnd& end) {
  if (!cursor.skip("[") || !cursor.take(end.number) || !cursor.skip("]")) return false;
  if (cursor.skip("[ext")) end.label = trimmed(cursor.takeBefore(']'));
  if (!cursor.skip("(")) return true;
  auto last = cursor.takeBefore(')');
  if (cursor.skip("(")) {
    end.label = std::exchange(last, cursor.takeBefore(')'));
  } else if (end.kind == Kind::Switch) {
    end.label = last;
  }
  if (end.kind == Kind::Switch) return true;
  end.portGuid = parseInteger<std::uint64_t>(last, 16).value_or(0);
  return true;
}

/// Takes what stands between the first mark and the last, since descriptions are not escaped.
std::string_view takeQuoted(std::string_view& text, char mark) {
  const auto first = text.find(mark);
  const auto last = text.rfind(mark);
  if (first == last) return {};
  const auto quoted = text.substr(first + 1, last - first - 1);
  text.remove_prefix(last + 1);
  return quoted;
}

/// In ` lid 4 4xHDR s=4 w=2 v=4`.
LinkRate rateIn(std::string_view text) {
  const auto times = text.find('x');
  if (times == std::string_view::npos) return {};
  const auto start = text.find_last_of(" \t", times) + 1;
  return LinkRate::parse(text.substr(start, times - start), DumpCursor(text.substr(times + 1)).takeWord());
}

/// `CA 55 1 0x0c42a10300000c0d`.
bool takeListedEnd(DumpCursor& cursor, DumpEnd& end) {
  std::uint32_t lid = 0;
  const bool isWhole = takeKind(cursor, &KindSpelling::inList, end.kind) && cursor.take(lid) &&
                       cursor.take(end.number) && cursor.skip("0x") && cursor.take(end.id, 16);
  end.portGuid = end.id;
  return isWhole;
}

}  // namespace

std::optional<DumpEnd> parseRecordHeader(std::string_view line) {
  DumpCursor cursor(line);
  DumpEnd node;
  std::uint32_t ports = 0;
  if (!takeKind(cursor, &KindSpelling::inHeader, node.kind) || !cursor.take(ports) ||
      !takeNodeId(cursor, node))
    return std::nullopt;
  auto comment = cursor.rest();
  node.description = takeQuoted(comment, '"');
  return node;
}

bool startsAsPortLine(std::string_view line) {
  DumpCursor cursor(line);
  std::uint32_t number = 0;
  return cursor.skip("[") && cursor.take(number) && cursor.skip("]") &&
         (cursor.skip("\"") || cursor.skip("(") || cursor.skip("[ext"));
}

std::optional<DumpLink> parsePortLine(std::string_view line, const DumpEnd& header) {
  DumpCursor cursor(line);
  DumpEnd own = header;
  DumpEnd far;
  if (!takePort(cursor, own) || !takeNodeId(cursor, far) || !takePort(cursor, far)) return std::nullopt;
  auto comment = cursor.rest();
  far.description = takeQuoted(comment, '"');
  return DumpLink{own, far, rateIn(comment)};
}

bool startsAsListedPort(std::string_view line) {
  DumpCursor cursor(line);
  DumpEnd end;
  return takeListedEnd(cursor, end);
}

std::optional<DumpLink> parseListedPort(std::string_view line) {
  constexpr std::string_view kBetween = "' - '";
  DumpCursor cursor(line);
  DumpLink link;
  if (!takeListedEnd(cursor, link.own)) return std::nullopt;
  const auto width = cursor.takeWord();
  link.rate = LinkRate::parse(width, cursor.takeWord());
  const bool isConnected = cursor.skip("-");
  if (isConnected && !takeListedEnd(cursor, link.far.emplace())) return std::nullopt;
  auto rest = cursor.rest();
  const auto descriptions = takeQuoted(rest, '\'');
  const auto between = link.far ? descriptions.find(kBetween) : std::string_view::npos;
  link.own.description = descriptions.substr(0, between);
  if (link.far && between != std::string_view::npos)
    link.far->description = descriptions.substr(between + kBetween.size());
  return link;
}

}  // namespace topo
