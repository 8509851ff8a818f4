#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topo/fabric/fabric.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// What is planned: the hardware, and what a release believes of it. It may be copied and changed.
struct PlanSubject {
  Inventory node;
  Fabric fabric;
  Release release;                          ///< with the job's settings
  std::optional<Inventory> mergedLayout{};  ///< where a file has rearranged the machine
  /// GB/s of the uplinks that run below the maximum by which the library plans.
  std::map<NodeId, double> trainedUplinks{};
  std::vector<std::string> doubts{};  ///< why no plan of it can be certain
  int hostsInFabric = 1;              ///< a dump from an NVLink domain has several
  /// The hosts that NVLink joins, if the user has said so or the node shows that it joins any.
  std::optional<int> domainSize{};
  bool isDomainSizeAssumed = false;

  // Derived by `matchPorts`.
  std::vector<std::optional<NodeId>> netOfPort{};
  std::map<NodeId, std::size_t> portOfNet{};  ///< the first, if it has several

  /// Finds each port's net by its name. Whoever makes a subject or renames a net calls it last.
  void matchPorts();

  /// The node of the fabric of which a node of a domain's is a copy.
  NodeId originalOf(NodeId id) const { return id % static_cast<NodeId>(fabric.nodes.size()); }
  /// The device that a node of the fabric, or a copy of one, stands for, or for a net its NIC; null if there
  /// is none.
  const Device* deviceOf(NodeId id) const;
  /// The reverse. The functions of a NIC may share a node.
  std::optional<NodeId> nodeOf(const Device& device) const;
  /// The net that has a port of this name, alone or joined with another.
  std::optional<NodeId> netOf(const Port& port) const { return netOfPort[port.index]; }
};

/// A job on all that a topology file describes, of which `node` is the inventory.
PlanSubject subjectOfFile(const Outline& file, Inventory node, Release release);
/// A job on a machine that is given a topology file, which may be empty.
PlanSubject subjectOnMachine(const Outline& file, Inventory machine, Release release);
/// A job on a node in whichever form it was read.
PlanSubject subjectOf(Inventory node, Release release);

/// Adds a doubt for what a file gives a GPU or a port beyond what the machine alone shows.
void doubtClaims(PlanSubject& withFile, const PlanSubject& withoutFile);

}  // namespace topo
