#pragma once

#include "topo/base/error.hpp"
#include "topo/diff/grouping.hpp"

namespace topo {

struct FleetRequest {
  std::vector<std::string> inputs;
  /// Nodes, or one fleet whose hosts are paired with these by name.
  std::vector<std::string> baselines{};
  bool byKind = false;
  std::string expectedHosts{};  ///< a range
  DiffOptions options{};
};

/// Reads the hosts and groups them. Too few to compare is an Error.
FleetReport compareFleet(const FleetRequest& request, Remarks& remarks, const Progression& progress);

}  // namespace topo
