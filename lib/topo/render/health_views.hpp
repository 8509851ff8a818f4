#pragma once

#include <span>

#include "topo/health/fleet_health.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `check --format`. With `isStrict`, a warning fails a host too.
struct HealthView {
  std::string_view name;
  std::string (*node)(const HealthReport& report, bool isStrict, const Style& style);
  std::string (*fleet)(const FleetHealth& health, bool isStrict, const Style& style);
  bool showsCauses = true;
};

/// The first is the default.
std::span<const HealthView> allHealthViews();

}  // namespace topo
