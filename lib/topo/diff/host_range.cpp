#include "topo/diff/host_range.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostHosts = 1'000'000;
/// Stands for a run of digits in a name's pattern.
constexpr char kNumberMark = '\x01';

/// Padding counts: 9 and 09 are different numbers, and the shorter comes first.
using PaddedNumber = std::pair<std::size_t, std::string>;
/// For each run of digits in a pattern, the numbers that it takes; the names are all their combinations.
using HostGrid = std::vector<std::set<PaddedNumber>>;

std::string foldNumbers(const std::set<PaddedNumber>& numbers) {
  std::vector<std::string> ranges;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = first;
    const auto width = first->second.starts_with('0') ? first->first : 0;
    for (auto next = std::next(last); next != numbers.end(); last = next++) {
      const auto value = parseInteger<std::uint64_t>(last->second);
      if (!value || next->second != fmt::format("{:0{}}", *value + 1, std::max<std::size_t>(width, 1))) break;
    }
    ranges.push_back(last == first ? first->second : first->second + '-' + last->second);
    first = std::next(last);
  }
  return numbers.size() == 1 ? ranges.front() : fmt::format("[{}]", fmt::join(ranges, ","));
}

/// Joins the grids that differ along one axis only, from the last axis to the first.
std::vector<HostGrid> joinGrids(std::vector<HostGrid> grids) {
  for (auto axis = grids.front().size(); axis-- > 0;) {
    std::map<HostGrid, std::set<PaddedNumber>> byOtherAxes;
    for (auto& grid : grids) {
      auto along = std::exchange(grid[axis], {});
      byOtherAxes[std::move(grid)].merge(along);
    }
    grids.clear();
    for (auto& [others, along] : byOtherAxes) grids.emplace_back(others)[axis] = std::move(along);
  }
  const auto sizeOf = [](const HostGrid& grid) {
    std::size_t size = 1;
    for (const auto& axis : grid) size *= axis.size();
    return size;
  };
  std::sort(grids.begin(), grids.end(), [&](const auto& a, const auto& b) {
    return sizeOf(a) != sizeOf(b) ? sizeOf(a) > sizeOf(b) : a < b;
  });
  return grids;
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
  throw Error("the host range \"{}\" {}", range.substr(0, 80), cause);
}

std::vector<std::string> expandNumbers(std::string_view list, std::string_view range) {
  std::vector<std::string> numbers;
  for (const auto item : split(list, ", ")) {
    const auto slash = item.find('/');
    const auto bounds = item.substr(0, slash);
    const auto dash = bounds.find('-');
    const auto firstText = bounds.substr(0, dash);
    const auto first = parseInteger<std::uint32_t>(firstText);
    const auto last =
        dash == std::string_view::npos ? first : parseInteger<std::uint32_t>(bounds.substr(dash + 1));
    const auto step =
        slash == std::string_view::npos ? 1U : parseInteger<std::uint32_t>(item.substr(slash + 1));
    if (!first || !last || *first > *last || step.value_or(0) == 0 || firstText.size() > 20) {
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
  std::map<std::string, std::vector<HostGrid>> byPattern;
  for (const auto& host : hosts) {
    std::string pattern;
    HostGrid grid;
    const auto name = printable(host);
    const bool isFoldable = name.find_first_of("[]:~") == std::string::npos;
    for (std::string_view rest = name; !rest.empty();) {
      const auto digits = rest.substr(0, isFoldable ? rest.find_first_not_of(kDigits) : 0);
      pattern += digits.empty() ? rest[0] : kNumberMark;
      if (!digits.empty()) grid.push_back({{digits.size(), std::string(digits)}});
      rest.remove_prefix(std::max<std::size_t>(digits.size(), 1));
    }
    byPattern[pattern].push_back(std::move(grid));
  }
  std::string out;
  for (auto& [pattern, grids] : byPattern) {
    if (pattern.ends_with(kNumberMark) || grids.size() > mostListed) {
      grids = joinGrids(std::move(grids));
    } else {
      std::ranges::sort(grids);
      grids.erase(std::unique(grids.begin(), grids.end()), grids.end());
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
  const auto extend = [&](const std::vector<std::string>& tails) {
    if (hosts.size() + stems.size() * tails.size() > kMostHosts)
      refuseRange(range, "is past the limit of 1,000,000 hosts");
    if (stems.back().size() + tails.back().size() > kLongestName)
      refuseRange(range, "has a name of more than 253 characters");
    std::vector<std::string> longer;
    for (const auto& stem : stems) {
      for (const auto& tail : tails) longer.push_back(stem + tail);
    }
    stems = std::move(longer);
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
    if (!stems.front().empty()) hosts.insert(hosts.end(), stems.begin(), stems.end());
    stems = {""};
    if (mark == rest.size()) return hosts;
    rest.remove_prefix(mark + 1);
  }
}

std::vector<std::string> hostsNotAmong(const std::vector<std::string_view>& answered,
                                       const std::vector<std::string>& expected) {
  std::unordered_set<std::string_view> names;
  for (const auto name : answered) {
    const auto bare = name.substr(name.find('@') + 1);
    names.insert({name, bare.substr(0, bare.rfind(':')), bare.substr(0, bare.find_first_of(".:"))});
  }
  std::vector<std::string> silent;
  for (const auto& host : expected) {
    if (names.insert(host).second) silent.push_back(host);
  }
  return silent;
}

}  // namespace topo
