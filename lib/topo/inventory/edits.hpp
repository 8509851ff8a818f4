#pragma once

#include <functional>

#include "topo/inventory/inventory.hpp"

namespace topo {

// Changes to an inventory that keep its indices right. Each leaves it derived.

/// Removes the ports that are picked.
void removePorts(Inventory& node, const std::function<bool(const Port&)>& isPicked);

/// Removes the devices that are picked, with their ports and all behind them, the links to them, and the
/// switches that this leaves empty.
void removeDevices(Inventory& node, const std::function<bool(const Device&)>& isPicked);

/// Adds a device as the next sibling of one that has nothing behind it, and returns its index.
std::size_t insertBeside(Inventory& node, std::size_t sibling, Device device);

}  // namespace topo
