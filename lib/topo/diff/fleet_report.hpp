#pragma once

#include <algorithm>
#include <deque>
#include "topo/diff/difference.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/fleet/hosts.hpp"
#include "topo/plan/cost.hpp"

namespace topo {

/// Hosts that differ from their reference in the same ways.
struct HostGroup {
  struct Note {
    Difference difference;
    std::vector<std::string> hosts{};
  };
  /// What the hosts of a design's reference group have in common.
  struct Reference {
    std::string design{};
    std::optional<std::string> baseline{};
    std::size_t unseenAccelerators = 0;  ///< on the bus, but described on none of its hosts
    bool isAlone = false;                ///< its one host had nothing to be compared with
  };
  /// How hosts have changed since their own baseline.
  enum class Trend : std::uint8_t { None, Worse, Better, Changed, Replaced };

  std::vector<std::string> hosts{};
  std::vector<Difference> differences{};
  std::vector<Note> notes{};
  bool byStructure = false;
  Trend trend = Trend::None;
  std::uint32_t design = 0;  ///< among the report's
  bool isReference = false;  ///< of its design
  bool needsWork = false;    ///< and is not merely better, or of another design
  /// From the reference of its own design, where `differences` are from that of another.
  std::vector<Difference> faults{};
  std::vector<PlanCost> costs{};  ///< beside the reference of its own design

  bool differs() const { return !differences.empty(); }
};

/// Sorts hosts into groups by how they differ. Notes split no group, and are listed with their own hosts.
class GroupMaker {
 public:
  /// The first group is that of the hosts without differences, even if there are none.
  GroupMaker();

  /// Returns the index of the hosts' group.
  std::size_t add(Comparison comparison, const std::vector<std::string>& hosts,
                  HostGroup::Trend trend = HostGroup::Trend::None);
  std::deque<HostGroup> finish();

 private:
  HostGroups<std::pair<HostGroup::Trend, std::vector<Difference>>> byDifferences_;
  HostGroups<std::pair<std::size_t, Difference>> byNote_;
  std::set<std::size_t> matchedByStructure_;
};

struct FleetReport {
  /// A design's groups stand together: its reference first, then the others from the largest. A baseline's
  /// may have no hosts.
  std::vector<HostGroup> groups{};
  std::vector<HostGroup::Reference> designs{};
  bool isByKind = false;  ///< each host was compared with its own design, and not all with the first
  std::vector<UnreadableHost> unreadable{};
  Assessment assessment{};
  std::vector<std::vector<std::string>> domains{};  ///< the hosts that NVLink joins
  std::vector<std::string> unpaired{};              ///< have no namesake among the baseline's hosts
};

/// The accelerators that are on the bus and not described, unless it is a template.
std::size_t countUnseenAccelerators(const Inventory& node);

/// Of one host of the group, which has these gaps. A difference for the worse counts as an error, and any
/// other as a warning.
Assessment assess(const HostGroup& group, std::vector<Gap> gaps, const DiffOptions& options);

}  // namespace topo
