#pragma once

#include <optional>
#include <set>
#include <string>

#include "topo/detect/opener.hpp"
#include "topo/health/health.hpp"

namespace topo {

struct CheckRequest {
  std::optional<std::string> expected{};  ///< a known good node, in any form
  std::optional<Release> release{};
  std::set<Rule> ignored{};
};

/// Checks as much as the node's form shows, and remarks on what it does not.
HealthReport checkNode(const OpenedNode& node, const CheckRequest& request, Remarks& remarks);

}  // namespace topo
