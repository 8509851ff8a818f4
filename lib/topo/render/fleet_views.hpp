#pragma once

#include <span>

#include "topo/diff/grouping.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// In text, more hosts than this are folded in the shortest way, which an old Slurm may not take.
inline constexpr std::size_t kMostNamed = 32;

/// A value of `diff --format`.
struct FleetView {
  std::string_view name;
  std::string (*render)(const FleetReport& report, const Style& style);
  bool showsCauses;
};

/// The first is the default.
std::span<const FleetView> allFleetViews();

/// The hosts that were read and had nothing to be compared with, for people.
std::string renderUncomparedHosts(const FleetReport& report);
/// The hosts that could not be read or did not answer, for people.
std::string renderAbsentHosts(const std::vector<UnreadableHost>& unreadable,
                              const std::vector<std::string>& silent, const Style& style);
/// Their numbers, for the end of a summary: `; 2 unreadable; 1 did not answer`.
std::string absentCountsText(const std::vector<UnreadableHost>& unreadable,
                             const std::vector<std::string>& silent);

}  // namespace topo
