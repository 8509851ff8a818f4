#pragma once

#include <string>

#include "topo/health/health.hpp"

namespace topo {

/// A node's health and links in Prometheus's text format. The report must have its node.
std::string renderMetrics(const HealthReport& report);

}  // namespace topo
