#pragma once

#include <string>
#include <vector>

#include <functional>
#include "topo/diff/designs.hpp"
#include "topo/fleet/hosts.hpp"
#include "topo/fleet/joint_findings.hpp"
#include "topo/health/health.hpp"

namespace topo {

/// A fleet's hosts, by what was found on them.
struct FleetHealth {
  struct Wording {
    Sentence sentence;
    std::vector<std::string> hosts{};
  };
  /// The findings of several hosts that have one key. Their counts are ranges.
  struct Shared {
    Finding diagnostic;  ///< in the words of most of the hosts, with the notes that hold on all
    std::string file{};  ///< the file in use that it is about, if any
    std::vector<std::string> hosts{};
    std::vector<Wording> otherWordings{};
    std::string place{};  ///< what it is about, if that is no host
  };
  /// Hosts with the same report. The gaps are the fleet's.
  struct Outcome {
    HealthSummary summary;
    std::vector<std::string> hosts{};
  };

  std::vector<Shared> findings{};  ///< the worst first, and of those the rarest
  std::vector<Outcome> outcomes{};
  std::vector<UnreadableHost> unreadable{};
  Assessment assessment{};
};

/// Judges the hosts that were read by evidence from outside them, such as a dump of their network.
using OutsideJudge = std::function<JointFindings(const Fleet&)>;

struct FleetCheck {
  HealthOptions options{};
  std::vector<Baseline> expectedNodes{};
  std::vector<std::string> expectedHosts{};
  OutsideJudge judgeFromOutside{};
};

/// Judges each host, and sets it beside the expected node of its design, or else beside the best of that
/// design. Hosts that are equal but for their particulars are judged once.
FleetHealth checkHosts(NodeOrFleet& operand, const FleetCheck& check, Remarks& remarks);

/// Adds to the report on one node what the judge finds of that node.
void addFromOutside(const OutsideJudge& judge, const HealthOptions& options, HealthReport& report);

/// Says that none of the expected nodes is of this one's design.
void reportUnexpectedDesign(const Inventory& node, const HealthOptions& options, HealthReport& report);

}  // namespace topo
