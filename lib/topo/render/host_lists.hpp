#pragma once

#include <fmt/format.h>
#include <algorithm>
#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/fleet/hosts.hpp"
#include "topo/render/style.hpp"

namespace topo {

// A text report stays short whatever the fleet; JSON has everything.
inline constexpr std::size_t kMostPerGroup = 10;
/// In text, more hosts than this are folded in the shortest way, which an old Slurm may not take.
inline constexpr std::size_t kMostNamed = 32;

/// Renders at most `most` items, and counts the rest.
template <class Items, class Render>
std::string firstFew(const Items& items, std::size_t most, std::string_view indent, std::string_view noun,
                     Render render) {
  std::string out;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) out += render(items[i]);
  if (items.size() > most)
    out += fmt::format("{}and {}; --format json lists all\n", indent,
                       counted(items.size() - most, fmt::format("more {}", noun)));
  return out;
}

/// The hosts that could not be read or did not answer, for people.
std::string renderAbsentHosts(const std::vector<UnreadableHost>& unreadable, const Assessment& fleet,
                              const Style& style);
/// A gap after its hosts, if it has any.
std::string gapLine(const Gap& gap, const Style& style);
/// What could not be read on the hosts that did answer.
std::string renderUnreadParts(const Assessment& fleet, const Style& style);
/// The absent hosts' numbers, for the end of a summary: `; 2 unreadable; 1 did not answer`.
std::string absentCountsText(const std::vector<UnreadableHost>& unreadable, const Assessment& fleet);

Json jsonOf(const std::vector<UnreadableHost>& unreadable);

}  // namespace topo
