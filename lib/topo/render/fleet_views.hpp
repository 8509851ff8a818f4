#pragma once

#include <span>

#include "topo/diff/grouping.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `diff --format`.
struct FleetView {
  std::string_view name;
  std::string (*render)(const FleetReport& report, const Style& style);
  bool showsUnreadable;
};

/// The first is the default.
std::span<const FleetView> allFleetViews();

/// The hosts that could not be read or did not answer, for people.
std::string renderAbsentHosts(const FleetReport& report, const Style& style);

}  // namespace topo
