#pragma once

#include "topo/network/changes.hpp"
#include "topo/network/network_finding.hpp"

namespace topo {

// Each is in the file of its name.

void findRailFaults(const Network& network, Mates& mates, NetworkFindings& findings);
void findAbsentPorts(const Network& network, Mates& mates, NetworkFindings& findings);
void findUplinkFaults(const Network& network, NetworkFindings& findings);
void findSlowLinks(const Network& network, NetworkFindings& findings);
void findSplitDomains(const Network& network, NetworkFindings& findings);
/// It comes last: a change that a finding already covers becomes a note on that.
void findChangeFaults(const Network& network, const WiringChanges& changes, Mates& mates,
                      NetworkFindings& findings);

}  // namespace topo
