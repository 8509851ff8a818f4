#pragma once

#include <optional>
#include <set>
#include <vector>

#include "topo/fleet/joint_findings.hpp"
#include "topo/network/changes.hpp"
#include "topo/network/inputs.hpp"
#include "topo/network/network_finding.hpp"

namespace topo {

struct NetworkOptions {
  struct Baseline {
    std::string name;
    Wiring wiring;
  };

  std::optional<Baseline> baseline{};
  std::set<Rule> ignored{};
};

struct NetworkReport {
  Network network;
  std::optional<WiringChanges> changes{};
  std::vector<NetworkFinding> findings{};  ///< the worst first
  std::vector<UnreadableHost> unreadable{};
  Assessment assessment{};

  /// Those that a warning names, in natural order.
  std::vector<std::string> hostsToLookAt() const;
  /// For the verdicts of the hosts.
  JointFindings jointFindings() const;
};

/// `fleet` has the inventories, if there are any.
NetworkReport judgeNetwork(NetworkEvidence evidence, const Fleet& fleet, NetworkOptions options);

}  // namespace topo
