// What each port is for, and which devices and ports may be compared with one another.
#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A slower port is taken for one that manages the node.
inline constexpr std::int64_t kSlowestJobMegabits = 25000;

/// Gives each port its role: the one that the machine shows, or else the one that its name, adapter and speed
/// tell.
void deriveRoles(Inventory& node);

/// Devices are peers, and should be alike, if they are of one model and are placed alike. A server's storage
/// adapters may have the chip of those for its GPUs.
using PeerGroup = std::tuple<std::size_t, DeviceKind, PciIds, std::size_t, bool>;
PeerGroup peerGroupOf(const Inventory& node, const Device& device);

/// Ports are peers if their adapters are, and they have one role. Without a PCI function, the stem of the
/// name stands for the model.
using PortPeerGroup = std::tuple<PeerGroup, std::string, PortRole, bool>;
PortPeerGroup peerGroupOf(const Inventory& node, const Port& port);

}  // namespace topo
