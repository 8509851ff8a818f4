#pragma once

#include <map>
#include <optional>
#include <vector>

#include "topo/network/ballot.hpp"
#include "topo/network/seating.hpp"

namespace topo {

/// Hosts that reach each other through leaves alone. These are what a scheduler is told.
struct Groups {
  struct Group {
    std::vector<HostId> hosts{};
    std::vector<UnitId> leaves{};
  };

  std::vector<Group> all{};  ///< in the order of their first hosts
  std::vector<std::size_t> ofHost{};

  static std::string nameOf(std::size_t group) { return 'g' + std::to_string(group); }
};

/// Two leaves are in one group if they share over half of the hosts of each, and a host is in the group that
/// has most of its ports.
Groups findGroups(const Seating& seating);

/// A host's mates are those of its design that share over half of its leaves.
class Mates {
 public:
  explicit Mates(const Seating& seating) : seating_(seating) {}

  /// They include the host itself.
  const std::vector<HostId>& of(HostId id);
  /// The leaf on which a quorum of two thirds of the other mates have this seat.
  std::optional<UnitId> homeOf(PlugId id);
  /// The same without a quorum.
  std::optional<UnitId> likelyHomeOf(PlugId id);

 private:
  Ballot<UnitId> leavesOfOthers(PlugId id);

  const Seating& seating_;
  std::map<std::pair<std::size_t, std::vector<UnitId>>, std::vector<HostId>>
      known_;  ///< by design and leaves
};

}  // namespace topo
