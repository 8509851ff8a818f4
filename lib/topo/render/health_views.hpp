#pragma once

#include <span>

#include "topo/health/fleet_health.hpp"
#include "topo/render/report/viewing.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `check --format`.
struct HealthView {
  std::string_view name;
  std::string (*node)(const HealthReport& report, const HealthViewing& viewing);
  std::string (*fleet)(const FleetHealth& health, const HealthViewing& viewing);
  bool showsCauses = true;
};

/// For the views that go by host: the hosts that were not read, and the faults that no host which was read
/// has.
std::string renderWhatNoHostShows(const FleetHealth& health);

/// The first is the default.
std::span<const HealthView> allHealthViews();

}  // namespace topo
