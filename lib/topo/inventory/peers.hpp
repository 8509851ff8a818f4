#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "topo/inventory/inventory.hpp"

namespace topo {

// Which devices and ports of a node should be alike. Every rule that judges one by the others starts here.

/// What the bus says that a device is. It is known even without a driver.
using Chip = std::tuple<DeviceKind, std::optional<std::uint32_t>, std::optional<std::uint32_t>>;
Chip chipOf(const Device& device);

/// The chip, and what a driver says of it, since a hand-written file may give only that. It points into the
/// device.
using DeviceModel = std::tuple<Chip, std::optional<std::int64_t>, std::optional<std::int64_t>,
                               std::optional<std::string_view>>;
DeviceModel modelOf(const Device& device);

/// Devices are peers, and should be alike, if they are of one model and are placed alike. A server's storage
/// adapters may have the chip of those for its GPUs.
using PeerGroup = std::tuple<std::size_t, DeviceKind, PciIds, std::size_t, bool>;
PeerGroup peerGroupOf(const Inventory& node, const Device& device);

/// Ports are peers if their adapters are, and they have one role. Without a PCI function, the stem of the
/// name stands for the model.
using PortPeerGroup = std::tuple<PeerGroup, std::string, PortRole, bool>;
PortPeerGroup peerGroupOf(const Inventory& node, const Port& port);

}  // namespace topo
