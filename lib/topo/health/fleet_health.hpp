#pragma once

#include <string>
#include <vector>

#include <memory>
#include "topo/diff/designs.hpp"
#include "topo/fleet/fleet_design.hpp"
#include "topo/fleet/hosts.hpp"
#include "topo/health/health.hpp"
#include "topo/health/nameplates.hpp"
#include "topo/health/outside_judge.hpp"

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
    std::vector<HostNameplates> nameplates{};  ///< of each of them
    std::size_t design = 0;
    Ticket variant = 0;  ///< in the fleet's catalogue
    std::vector<PlanCost> costs{};
  };

  std::vector<Shared> findings{};  ///< the worst first, and of those the rarest
  std::vector<Outcome> outcomes{};
  std::vector<UnreadableHost> unreadable{};
  Assessment assessment{};
  std::vector<FleetDesign> designs{};
  std::shared_ptr<const Fleet> fleet{};
};

struct FleetCheck {
  HealthOptions options{};
  std::vector<Baseline> expectedNodes{};
  std::vector<std::string> expectedHosts{};
  std::vector<OutsideJudge> outsideJudges{};
};

/// Judges each host, and sets it beside the expected node of its design, or else beside the best of that
/// design. Hosts that are equal but for their particulars are judged once.
FleetHealth checkHosts(NodeOrFleet& operand, const FleetCheck& check, Remarks& remarks);

/// Says that none of the expected nodes is of this one's design.
void reportUnexpectedDesign(const Inventory& node, const HealthOptions& options, HealthReport& report);

}  // namespace topo
