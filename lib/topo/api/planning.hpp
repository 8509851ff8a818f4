#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/detect/opener.hpp"
#include "topo/loader/given_settings.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/loader/settings.hpp"
#include "topo/plan/plan_report.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

struct PlanRequest {
  std::optional<int> hosts{};       ///< by default two, if the node has a NIC for jobs
  std::optional<int> domainSize{};  ///< the hosts that NVLink joins
  ReleaseChoice release{};
  std::optional<ReleaseChoice> formerRelease{};  ///< to compare with
  std::optional<std::string> against{};          ///< a machine that is given the node as its topology file
  GivenSettings settings{};
  Selection selection{};
  std::vector<std::string> without{};
  std::vector<std::string> links{};          ///< as `--set` takes them
  std::vector<std::string> degradedLinks{};  ///< as `--degrade` takes them
  bool showsSizes = false;
  bool ranksFailures = false;
  FailureProgress progress{};
  std::set<Rule> ignored{};
};

/// A node that lacks what a plan needs is an Error that says what.
PlanReport planNode(const OpenedNode& node, const PlanRequest& request, Remarks& remarks);

}  // namespace topo
