#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// An attribute as detection would write it.
struct Statement {
  Key key;
  std::string value;
};
using Statements = std::vector<Statement>;

// What a topology says of each part of a node. What is unknown is left out.
Statements statementsOf(const NumaNode& numaNode);
Statements statementsOf(const Device& device);
Statements statementsOf(const Accelerator& accelerator, DeviceKind kind);
Statements statementsOf(const Inventory& node, const PeerLink& link);
Statements statementsOf(const Port& port);

/// The topology of a node, less what is written only on request. Devices without a NUMA node go under
/// `nodeOfUnplaced`.
Document topologyOf(const Inventory& node, int nodeOfUnplaced = -1);

}  // namespace topo
