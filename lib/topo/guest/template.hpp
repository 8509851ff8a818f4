#pragma once

#include "topo/guest/device_map.hpp"
#include "topo/validate/validate.hpp"
#include "topo/xml/document.hpp"

namespace topo {

struct GuestTemplate {
  Document document;
  FileReport check;  ///< `validate --against` the guest
};

/// The host's switches with the guest's devices, NUMA nodes and masks. The remarks give the pairing, the
/// layout, and each GPU-NIC path whose type is not the host's.
GuestTemplate makeGuestTemplate(const Inventory& host, const Inventory& guest, const DeviceMap& map,
                                const Release& release, Remarks& remarks);

}  // namespace topo
