#pragma once

#include <algorithm>
#include <map>
#include "topo/job/job_finding.hpp"

namespace topo {

/// The sets of hosts that share their largest communicator. Without ids, its size must do; and hosts that
/// show neither join the one communicator that spans hosts, if there is just one.
std::vector<HostSet> hostsByCommunicator(const JobLog& job);

/// The hosts that show a value, by that value.
template <class Value>
struct Poll {
  std::map<Value, HostSet> hosts;

  /// The commonest; of equals, the one with the greatest merit.
  const auto& usual(const auto& meritOf) const {
    return *std::ranges::max_element(
        hosts, {}, [&](const auto& each) { return std::pair(each.second.size(), meritOf(each.first)); });
  }
  const auto& usual() const {
    return usual([](const Value& value) { return value; });
  }
};

std::string rangeOf(const HostSet& hosts);

/// Reports the hosts of a communicator whose devices, trees or rings depart from those of most.
void compareHardware(const JobLog& job, const HostSet& communicator, JobFindings& findings);

}  // namespace topo
