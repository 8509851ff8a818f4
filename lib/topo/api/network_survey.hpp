#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/network/network_report.hpp"

namespace topo {

struct NetworkRequest {
  std::vector<std::string> inputs;      ///< dumps, reports of lldpctl and nodes, in any order
  std::vector<std::string> baseline{};  ///< earlier dumps or reports
  std::set<Rule> ignored{};
  bool needsWiring = true;  ///< without it, nodes alone will do
};

NetworkReport surveyNetwork(const NetworkRequest& request, Remarks& remarks);

/// Reads dumps and reports of lldpctl. Inputs without any are an Error.
NetworkEvidence readWiring(const std::vector<std::string>& inputs, Remarks& remarks);

}  // namespace topo
