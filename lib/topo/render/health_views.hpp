#pragma once

#include <span>

#include "topo/health/fleet_health.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `check --format`. A host has failed if it has a finding as severe as `failing`.
struct HealthView {
  std::string_view name;
  std::string (*node)(const HealthReport& report, Severity failing, const Style& style);
  std::string (*fleet)(const FleetHealth& health, Severity failing, const Style& style);
  bool showsCauses = true;
};

/// The first is the default.
std::span<const HealthView> allHealthViews();

}  // namespace topo
