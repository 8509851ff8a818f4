#pragma once

#include <vector>
#include "topo/fleet/hosts.hpp"
#include "topo/fleet/joint_findings.hpp"

namespace topo {

/// The RoCE addresses that several hosts of a fleet have.
std::vector<JointFinding> findRepeatedAddresses(const std::vector<HostList::Host>& hosts);

}  // namespace topo
