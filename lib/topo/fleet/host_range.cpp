#include "topo/fleet/host_range.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostHosts = 1'000'000;
/// Stands for a run of digits in a name's pattern.
constexpr char kNumberMark = '\x01';

/// A run of digits that is too long to count with is no number.
std::optional<std::uint64_t> parseNumber(std::string_view digits) {
  constexpr std::size_t kMostDigits = 19;
  return digits.size() <= kMostDigits ? parseInteger<std::uint64_t>(digits) : std::nullopt;
}

/// Consecutive numbers of one width. Padding counts: 9 and 09 are different numbers, and the shorter comes
/// first.
struct NumberRun {
  std::size_t digits;
  std::uint64_t first;
  std::uint64_t last;

  std::string spell(std::uint64_t number) const { return fmt::format("{:0{}}", number, digits); }
  friend auto operator<=>(const NumberRun&, const NumberRun&) = default;
};

/// The numbers that one run of digits in a pattern takes.
using Axis = std::vector<NumberRun>;
/// An axis for each run of digits; the names are all their combinations.
using HostGrid = std::vector<Axis>;

/// Runs that come in ascending order take no room of their own.
void addRun(Axis& axis, NumberRun run) {
  auto* previous = axis.empty() ? nullptr : &axis.back();
  if (previous != nullptr && previous->digits == run.digits && run.first >= previous->first &&
      run.first <= previous->last + 1) {
    previous->last = std::max(previous->last, run.last);
  } else {
    axis.push_back(run);
  }
}

Axis inOrder(Axis axis) {
  std::ranges::sort(axis);
  Axis joined;
  for (const auto& run : axis) addRun(joined, run);
  return joined;
}

std::uint64_t sizeOf(const Axis& axis) {
  std::uint64_t size = 0;
  for (const auto& run : axis) size += run.last - run.first + 1;
  return size;
}

/// `axis` is in order. Holes of one length count all together or not at all, since a site that numbers its
/// racks by tens has many.
Axis shortHolesIn(const Axis& axis) {
  constexpr std::uint64_t kFewestHosts = 3;
  std::map<std::uint64_t, Axis> byLength;
  for (std::size_t next = 1; next < axis.size(); ++next) {
    const auto& before = axis[next - 1];
    const auto first = axis[next].first;
    const bool isSpeltAlike = before.spell(first) == axis[next].spell(first);
    if (isSpeltAlike && first > before.last + 1)
      byLength[first - before.last - 1].push_back({before.digits, before.last + 1, first - 1});
  }
  Axis holes;
  auto room = sizeOf(axis) >= kFewestHosts ? sizeOf(axis) / 2 : 0;
  for (const auto& [length, alike] : byLength) {
    if (length > room || sizeOf(alike) > room) break;
    room -= sizeOf(alike);
    holes.insert(holes.end(), alike.begin(), alike.end());
  }
  return holes;
}

std::uint64_t sizeOf(const HostGrid& grid) {
  std::uint64_t size = 1;
  for (const auto& axis : grid) size *= sizeOf(axis);
  return size;
}

std::string foldNumbers(const Axis& axis) {
  std::vector<std::string> ranges;
  for (auto first = axis.begin(); first != axis.end();) {
    // 9 goes on as 10, and 099 as 100.
    auto last = first;
    while (last + 1 != axis.end() && last[1].spell(last[1].first) == first->spell(last->last + 1)) ++last;
    const auto from = first->spell(first->first);
    const auto to = last->spell(last->last);
    ranges.push_back(from == to ? from : fmt::format("{}-{}", from, to));
    first = last + 1;
  }
  return sizeOf(axis) == 1 ? ranges.front() : fmt::format("[{}]", fmt::join(ranges, ","));
}

/// Gathers grids, and joins those that differ along one axis only.
class GridJoiner {
 public:
  void add(HostGrid grid, std::size_t axis) {
    axis_ = axis;
    const auto along = std::exchange(grid[axis], {});
    auto& joined = byOtherAxes_[std::move(grid)];
    for (const auto& run : along) addRun(joined, run);
  }

  std::vector<HostGrid> grids() const {
    std::vector<HostGrid> all;
    for (const auto& [others, along] : byOtherAxes_) all.emplace_back(others)[axis_] = inOrder(along);
    return all;
  }

 private:
  std::size_t axis_ = 0;
  std::map<HostGrid, Axis> byOtherAxes_;
};

/// Joins grids along every axis before the last, backwards, and puts the largest first.
std::vector<HostGrid> joinEarlierAxes(std::vector<HostGrid> grids) {
  for (auto axis = grids.front().size() - 1; axis-- > 0;) {
    GridJoiner joiner;
    for (auto& grid : grids) joiner.add(std::move(grid), axis);
    grids = joiner.grids();
  }
  std::ranges::sort(grids, [](const auto& a, const auto& b) {
    return sizeOf(a) != sizeOf(b) ? sizeOf(a) > sizeOf(b) : a < b;
  });
  return grids;
}

/// A grid for each host of `grids`, which have been joined along their last axis only.
std::vector<HostGrid> oneByOne(const std::vector<HostGrid>& grids) {
  std::vector<HostGrid> hosts;
  for (const auto& grid : grids) {
    for (const auto& run : grid.back()) {
      for (auto number = run.first; number <= run.last; ++number)
        hosts.emplace_back(grid).back() = {{run.digits, number, number}};
    }
  }
  return hosts;
}

/// A name's pattern, and its numbers as a grid of one host.
std::pair<std::string, HostGrid> takeApart(std::string_view name) {
  std::string pattern;
  HostGrid grid;
  const bool isFoldable = name.find_first_of("[]:~") == std::string::npos;
  while (!name.empty()) {
    const auto digits = name.substr(0, isFoldable ? name.find_first_not_of(kDigits) : 0);
    const auto piece = digits.empty() ? name.substr(0, 1) : digits;
    if (const auto number = parseNumber(digits)) {
      pattern += kNumberMark;
      grid.push_back({{digits.size(), *number, *number}});
    } else {
      pattern += piece;
    }
    name.remove_prefix(piece.size());
  }
  return {std::move(pattern), std::move(grid)};
}

std::string rangeOf(std::string_view pattern, const HostGrid& grid) {
  std::string range;
  auto axis = grid.begin();
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const auto part = pattern[at] == kNumberMark ? foldNumbers(*axis++) : std::string(1, pattern[at]);
    const bool needsBrackets = at + 1 == pattern.size() && pattern[at] == kNumberMark &&
                               !part.starts_with('[') && contains(range, "]");
    range += needsBrackets ? '[' + part + ']' : part;
  }
  return range;
}

[[noreturn]] void refuseRange(std::string_view range, std::string_view cause) {
  throw BadValue(range, "the host range \"{}\" {}", range.substr(0, 80), cause);
}

std::vector<std::string> expandNumbers(std::string_view list, std::string_view range) {
  std::vector<std::string> numbers;
  for (const auto item : split(list, ", ")) {
    const auto slash = item.find('/');
    const auto bounds = item.substr(0, slash);
    const auto dash = bounds.find('-');
    const auto firstText = bounds.substr(0, dash);
    const auto first = parseNumber(firstText);
    const auto last = dash == std::string_view::npos ? first : parseNumber(bounds.substr(dash + 1));
    const auto step =
        slash == std::string_view::npos ? 1U : parseInteger<std::uint32_t>(item.substr(slash + 1));
    if (!first || !last || *first > *last || step.value_or(0) == 0) {
      refuseRange(range, fmt::format("has \"{}\" where a number or two ascending ones should be",
                                     item.substr(0, 40)));
    }
    if (numbers.size() + (*last - *first) / *step >= kMostHosts)
      refuseRange(range, "is past the limit of 1,000,000 hosts");
    for (std::uint64_t number = *first; number <= *last; number += *step)
      numbers.push_back(fmt::format("{:0{}}", number, firstText.size()));
  }
  if (numbers.empty()) refuseRange(range, "has empty brackets");
  return numbers;
}

}  // namespace

std::string foldHosts(const std::vector<std::string>& hosts, std::size_t mostListed) {
  std::map<std::string, GridJoiner> byPattern;
  for (const auto& host : hosts) {
    auto [pattern, grid] = takeApart(printable(host));
    auto& joiner = byPattern[pattern];
    if (const auto axes = grid.size()) joiner.add(std::move(grid), axes - 1);
  }
  std::string out;
  for (const auto& [pattern, joiner] : byPattern) {
    auto grids = joiner.grids();
    std::uint64_t count = 0;
    for (const auto& grid : grids) count += sizeOf(grid);
    if (grids.empty()) {
      grids.emplace_back();
    } else {
      grids = pattern.ends_with(kNumberMark) || count > mostListed ? joinEarlierAxes(std::move(grids))
                                                                   : oneByOne(grids);
    }
    for (const auto& grid : grids) out.append(out.empty() ? "" : ",").append(rangeOf(pattern, grid));
  }
  return out;
}

std::vector<std::string> expandHosts(std::string_view range) {
  constexpr std::size_t kLongestName = 253;
  if (range.find_first_of("@!&^*") != std::string_view::npos)
    refuseRange(range, "has a group or an operator; expand it with `nodeset -f` first");
  std::vector<std::string> hosts;
  std::vector<std::string> stems{""};
  const auto extend = [&](std::vector<std::string> tails) {
    if (hosts.size() + stems.size() * tails.size() > kMostHosts)
      refuseRange(range, "is past the limit of 1,000,000 hosts");
    if (stems.back().size() + tails.back().size() > kLongestName)
      refuseRange(range, "has a name of more than 253 characters");
    if (tails.size() == 1) {
      for (auto& stem : stems) stem += tails.front();
    } else if (stems.size() == 1) {
      for (auto& tail : tails) tail.insert(0, stems.front());
      stems = std::move(tails);
    } else {
      std::vector<std::string> longer;
      longer.reserve(stems.size() * tails.size());
      for (const auto& stem : stems) {
        for (const auto& tail : tails) longer.push_back(stem + tail);
      }
      stems = std::move(longer);
    }
  };
  for (auto rest = range;;) {
    const auto mark = std::min(rest.find_first_of("[], \t\r\n"), rest.size());
    if (mark > 0) extend({std::string(rest.substr(0, mark))});
    if (mark < rest.size() && (rest[mark] == '[' || rest[mark] == ']')) {
      const auto close = rest.find(']', mark);
      if (close == mark || close == std::string_view::npos)
        refuseRange(range, "has a bracket without its partner");
      extend(expandNumbers(rest.substr(mark + 1, close - mark - 1), range));
      rest.remove_prefix(close + 1);
      continue;
    }
    if (stems.front().empty()) stems.clear();
    if (hosts.empty()) hosts.swap(stems);
    std::ranges::move(stems, std::back_inserter(hosts));
    stems = {""};
    if (mark == rest.size()) return hosts;
    rest.remove_prefix(mark + 1);
  }
}

std::vector<std::string> hostsNotAmong(const std::vector<std::string_view>& answered,
                                       std::vector<std::string> expected) {
  std::unordered_set<std::string_view> names;
  for (const auto name : answered) {
    const auto bare = name.substr(name.find('@') + 1);
    names.insert({name, bare.substr(0, bare.rfind(':')), bare.substr(0, bare.find_first_of(".:"))});
  }
  std::erase_if(expected, [&](const std::string& host) { return names.contains(host); });
  if (!std::ranges::is_sorted(expected, naturalLess)) std::ranges::sort(expected, naturalLess);
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  return expected;
}

std::vector<std::string> hostsSkippedBy(const std::vector<std::string_view>& hosts) {
  // By what stands before and after the last number ahead of the domain.
  std::map<std::pair<std::string_view, std::string_view>, Axis> families;
  for (const auto name : hosts) {
    const auto end = name.substr(0, name.find('.')).find_last_of(kDigits) + 1;
    const auto start = name.substr(0, end).find_last_not_of(kDigits) + 1;
    if (const auto number = parseNumber(name.substr(start, end - start)))
      addRun(families[{name.substr(0, start), name.substr(end)}], {end - start, *number, *number});
  }
  std::vector<std::string> skipped;
  for (const auto& [around, numbers] : families) {
    for (const auto& hole : shortHolesIn(inOrder(numbers))) {
      for (auto number = hole.first; number <= hole.last; ++number)
        skipped.push_back(fmt::format("{}{}{}", around.first, hole.spell(number), around.second));
    }
  }
  std::ranges::sort(skipped, naturalLess);
  return skipped;
}

}  // namespace topo
