#pragma once

#include <algorithm>
#include <map>
#include "topo/job/job_finding.hpp"

namespace topo {

/// The sets of hosts that share any communicator, also through other hosts. Without ids, the size of the
/// largest must do; and hosts that show neither join the one communicator that spans hosts, if there is just
/// one.
std::vector<HostSet> hostsByCommunicator(const JobLog& job);

/// Trees and rings are those of one communicator, so they are compared within these parts of such a set.
std::vector<HostSet> byLargestCommunicator(const HostSet& hosts);

/// Those that have ranks elsewhere, and share no communicator with any other host of the log.
std::vector<std::string> hostsNotCompared(const JobLog& job);

std::string rangeOf(const HostSet& hosts);

/// Reports the hosts of a communicator whose devices, trees or rings depart from those of the best.
void compareHardware(const JobLog& job, const HostSet& communicator, JobFindings& findings);

}  // namespace topo
