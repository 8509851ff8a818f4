#pragma once

#include <algorithm>
#include <map>
#include "topo/job/job_finding.hpp"

namespace topo {

/// The sets of hosts that share their largest communicator. Without ids, its size must do; and hosts that
/// show neither join the one communicator that spans hosts, if there is just one.
std::vector<HostSet> hostsByCommunicator(const JobLog& job);

std::string rangeOf(const HostSet& hosts);

/// Reports the hosts of a communicator whose devices, trees or rings depart from those of the best.
void compareHardware(const JobLog& job, const HostSet& communicator, JobFindings& findings);

}  // namespace topo
