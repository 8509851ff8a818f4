#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "topo/fleet/fleet.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/health/fleet_health.hpp"
#include "topo/health/nameplates.hpp"

namespace topo {

/// Gathers the findings of a fleet's hosts, so that each is said once.
class SharedFindings {
 public:
  /// `hosts` all have this report, and are indices into the fleet's.
  void add(const HealthReport& report, const std::vector<std::size_t>& hosts);
  /// `nameplates` are those of the fleet's hosts, in their order.
  std::vector<FleetHealth::Shared> finish(const Fleet& fleet,
                                          const std::vector<const HostNameplates*>& nameplates);

 private:
  /// A host may have several findings of one key, which are then told apart by their turn.
  struct Key {
    std::string file;
    FindingKey finding;
    int turn = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Gathered {
    Finding first;
    HostGroups<Sentence, std::size_t> byShape{};
    std::vector<Sentence> widened{};  ///< for each shape
  };

  void add(Key key, const Finding& finding, const std::vector<std::size_t>& hosts);

  HostGroups<Key, std::size_t> byKey_;
  std::vector<Gathered> gathered_;  ///< for each key
};

}  // namespace topo
