#pragma once

#include "topo/diff/difference.hpp"
#include "topo/diff/fleet.hpp"

namespace topo {

/// Hosts that differ from the reference in the same ways.
struct HostGroup {
  struct Note {
    Difference difference;
    std::vector<std::string> hosts{};
  };

  std::vector<std::string> hosts{};
  std::vector<Difference> differences{};
  std::vector<Note> notes{};
  bool byStructure = false;
};

struct FleetReport {
  std::optional<std::string> baseline{};
  /// The reference first, then the others from the largest. With a baseline, the first may have no hosts.
  std::vector<HostGroup> groups{};
  std::vector<UnreadableHost> unreadable{};
  std::vector<std::string> silent{};  ///< were expected, and did not answer

  bool hasDifferences() const { return groups.size() > 1; }
};

struct Baseline {
  std::string name;
  Inventory node;
};

/// Groups the hosts around a baseline, or else around the largest group; of equals, the one given first.
FleetReport groupFleet(const Fleet& fleet, const Baseline* baseline, const DiffOptions& options);

/// Records which of `expected` are neither among the groups nor unreadable.
void findSilentHosts(FleetReport& report, const std::vector<std::string>& expected);

}  // namespace topo
