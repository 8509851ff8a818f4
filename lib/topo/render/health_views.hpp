#pragma once

#include <span>

#include "topo/health/health.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `check --format`.
struct HealthView {
  std::string_view name;
  std::string (*render)(const HealthReport& report, const Style& style);
};

/// The first is the default.
std::span<const HealthView> allHealthViews();

}  // namespace topo
