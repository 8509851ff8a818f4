#pragma once

#include "topo/fabric/fabric.hpp"

namespace topo {

// Changes to a fabric. Its nodes keep their ids.

/// Removes a node with its links. A NIC takes its nets with it, and a switch all that lies behind it.
void removeNode(Fabric& fabric, NodeId id);

/// Sets both directions of a link; a bandwidth of 0 removes it.
void setBandwidth(Fabric& fabric, NodeId one, NodeId other, LinkKind kind, double bandwidth);

}  // namespace topo
