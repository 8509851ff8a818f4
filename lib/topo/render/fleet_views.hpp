#pragma once

#include <span>

#include "topo/diff/grouping.hpp"
#include "topo/render/style.hpp"

namespace topo {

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
}  // namespace topo
