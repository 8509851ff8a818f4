#pragma once

#include <span>

#include "topo/render/style.hpp"
#include "topo/validate/validate.hpp"

namespace topo {

/// A value of `graph-load --format`.
struct GraphView {
  std::string_view name;
  std::string (*render)(const LoadedGraphs& loaded, const Style& style);
  bool includesFindings;
};

/// The first is the default.
std::span<const GraphView> allGraphViews();

}  // namespace topo
