#pragma once

#include "topo/health/health.hpp"
#include "topo/machine/pci_bus.hpp"

namespace topo {

/// A machine that can be asked, with what has been learnt of it.
struct MachineUnderCheck {
  const Machine& machine;
  const PciBus& bus;
  const Outline& outline;
};

// From the topology alone.
void checkPcieLinks(const Outline& outline, Findings& findings);
void checkPeerLinkCounts(const Outline& outline, Findings& findings);
/// `machine` tells the ports' link layers; without it, RDMA ports are told only from sockets.
void checkPorts(const Outline& outline, const Machine* machine, const Outline& expected, Findings& findings);
void checkDescribed(const Outline& outline, Findings& findings);

// From the machine.
void checkDrivers(const MachineUnderCheck& node, Findings& findings);
void checkSourcesAgree(const MachineUnderCheck& node, Findings& findings);
void checkAcs(const MachineUnderCheck& node, Findings& findings);
void checkIommu(const MachineUnderCheck& node, Findings& findings);
std::vector<FileReport> checkConfiguration(const Machine& machine, const ValidationOptions& options,
                                           Findings& findings);

}  // namespace topo
