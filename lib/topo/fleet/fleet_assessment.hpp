#pragma once

#include <string>
#include <vector>

#include "topo/findings/verdict.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/fleet/hosts.hpp"

namespace topo {

/// Adds up the assessments of a fleet's hosts. Each gap is listed once, with the hosts that have it.
class FleetAssessor {
 public:
  /// For hosts that have fared alike.
  void add(Assessment ofEach, const std::vector<std::string>& hosts);
  void addUnreadable(const std::vector<UnreadableHost>& hosts);
  /// Names those of `expected` that are not in the list. Without any expected, it names the numbers that
  /// the list's own ranges skip, which may be no hosts at all, and so decide nothing.
  void addAbsent(const HostList& list, std::vector<std::string> expected);

  Assessment finish();

 private:
  Assessment total_;
  HostGroups<Gap> hostsByGap_;
};

/// The hosts that have the first gap of this kind. A fleet has at most one that is `Silent` or `Skipped`.
const std::vector<std::string>& hostsWith(Gap::Kind kind, const Assessment& fleet);

}  // namespace topo
