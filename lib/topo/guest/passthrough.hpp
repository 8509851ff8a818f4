#pragma once

#include "topo/base/error.hpp"
#include "topo/guest/device_map.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// Why two devices are taken for the same, from the surest reason.
enum class Evidence : std::uint8_t { Map, UniqueId, OnlyOneOfItsKind, BusOrder };

/// A host's `pci`, and the `pci` as which the guest sees it.
struct Passthrough {
  const Element* host;
  const Element* guest;
  Evidence evidence;
};

/// The GPUs, NPUs and NICs of an outline, in bus order.
std::vector<const Element*> devicesOf(const Outline& outline);

/// Pairs the guest's devices with the host's, in the host's bus order. A guest device that the host has
/// nothing like stays unpaired. If a pair would be a guess, that is an Error which asks for a map.
std::vector<Passthrough> pairWithHost(const Outline& host, const Outline& guest, const DeviceMap& map);

}  // namespace topo
