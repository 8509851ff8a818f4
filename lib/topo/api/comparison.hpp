#pragma once

#include "topo/base/error.hpp"
#include "topo/diff/grouping.hpp"

namespace topo {

struct FleetRequest {
  std::vector<std::string> inputs;
  std::optional<std::string> baseline{};
  std::string expectedHosts{};  ///< a range
  DiffOptions options{};
};

/// Reads the hosts and groups them. Too few to compare is an Error. `progress` is told from time to time how
/// many have been read.
FleetReport compareFleet(const FleetRequest& request, Remarks& remarks,
                         const std::function<void(std::size_t)>& progress);

}  // namespace topo
