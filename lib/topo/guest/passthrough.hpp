#pragma once

#include <cstdint>
#include <vector>

#include "topo/guest/device_map.hpp"
#include "topo/inventory/inventory.hpp"

namespace topo {

/// Why two devices are taken for the same, from the surest reason.
enum class Evidence : std::uint8_t { Map, UniqueId, OnlyOneOfItsKind, BusOrder };

/// A host's device, and the device as which the guest sees it.
struct Passthrough {
  const Device* host;
  const Device* guest;
  Evidence evidence;
};

/// Pairs the guest's devices with the host's, in the host's bus order. A guest device that the host has
/// nothing like stays unpaired. If a pair would be a guess, that is an Error which asks for a map.
std::vector<Passthrough> pairWithHost(const Inventory& host, const Inventory& guest, const DeviceMap& map);

}  // namespace topo
