#pragma once

#include <map>
#include <string>
#include <vector>

#include "topo/fleet/fleet.hpp"
#include "topo/fleet/fleet_design.hpp"
#include "topo/job/test_runs.hpp"

namespace topo {

/// Finds the hosts of runs in a fleet. Either may name a host with its domain. The fleet must outlive this.
class RunHosts {
 public:
  RunHosts(const Fleet& fleet, const std::vector<FleetDesign>& designs);

  /// Gives each host one spelling in all runs, and each run its designs. A host that the fleet lacks is taken
  /// to be of the design of those that it has run with.
  void identify(std::vector<TestRun>& runs) const;

  bool isInFleet(std::string_view host) const { return memberNamed(host) != nullptr; }
  /// A host that the fleet lacks keeps its name.
  std::vector<std::string> namesInFleet(const auto& hosts) const {
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto& host : hosts) {
      const auto* member = memberNamed(host);
      names.push_back(member != nullptr ? *member->name : host);
    }
    return names;
  }

 private:
  struct Member {
    const std::string* name;
    std::size_t design;
  };

  /// Null unless exactly one host of the fleet goes by that name.
  const Member* memberNamed(std::string_view name) const;
  std::map<std::string_view, std::size_t> designsOfHosts(const std::vector<TestRun>& runs) const;

  std::multimap<std::string_view, Member> members_;  ///< by their names without a domain
  std::size_t designCount_;
};

}  // namespace topo
