#include "topo/loader/choice_lists.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "topo/base/text.hpp"

namespace topo {
namespace {

using Words = std::span<const std::string_view>;

bool isAmong(Words words, std::string_view word) {
  return std::ranges::count(words, lowerCase(word)) > 0;
}

/// `unmodelled` are the words that the library knows besides `all`.
template <class Choice>
std::optional<std::string> readLists(std::string_view value, const TuningRules& rules,
                                     const std::set<Choice>& all, Words unmodelled,
                                     std::optional<std::set<Choice>>& allowed) {
  constexpr std::array<std::string_view, 5> kCollectives{"allreduce", "allgather", "broadcast", "reduce",
                                                         "reducescatter"};
  std::optional<std::string> unknown;
  const auto noteUnknown = [&](std::string_view word) { unknown = unknown.value_or(std::string(word)); };
  const auto lists = rules.readsListsStrictly ? split(value, ";") : std::vector{value};
  for (std::size_t place = 0; place < lists.size(); ++place) {
    auto list = lists[place];
    const bool hasPrefix = rules.readsListsStrictly && contains(list, ":");
    const auto collective = hasPrefix ? takeUpTo(list, ':') : kCollectives.front();
    if (!isAmong(kCollectives, collective)) noteUnknown(collective);
    if (place > 0 && !hasPrefix) noteUnknown(list);

    const bool excludes = list.starts_with('^');
    auto chosen = excludes ? all : std::set<Choice>();
    for (const auto word : split(list.substr(excludes ? 1 : 0), ",")) {
      const auto named =
          std::ranges::find(all, lowerCase(word), [](Choice each) { return lowerCase(nameOf(each)); });
      if (named == all.end()) {
        if (!isAmong(unmodelled, word)) noteUnknown(word);
      } else if (excludes) {
        chosen.erase(*named);
      } else {
        chosen.insert(*named);
      }
    }
    if (lowerCase(collective) == kCollectives.front()) allowed = std::move(chosen);
  }
  return unknown;
}

}  // namespace

std::optional<std::string> readChoiceLists(std::string_view value, const TuningRules& rules,
                                           std::optional<std::set<Algorithm>>& allowed) {
  using enum Algorithm;
  constexpr std::array<std::string_view, 3> kUnmodelled{"collnetdirect", "collnetchain", "pat"};
  return readLists(value, rules, {Tree, Ring, Nvls, NvlsTree}, kUnmodelled, allowed);
}

std::optional<std::string> readChoiceLists(std::string_view value, const TuningRules& rules,
                                           std::optional<std::set<Protocol>>& allowed) {
  using enum Protocol;
  return readLists(value, rules, {Ll, Ll128, Simple}, {}, allowed);
}

}  // namespace topo
