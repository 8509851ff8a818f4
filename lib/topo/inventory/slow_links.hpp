#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// A PCIe link that gives less than it should. The views, `validate` and `check` all go by these.
struct SlowLink {
  enum class Reason : std::uint8_t {
    BelowMaximum,        ///< it has trained below what both ends can do
    BelowPeers,          ///< its maximum is below that of most devices like it
    BelowDevicesBehind,  ///< an uplink far slower than a device behind it; one that is a step slower is by
                         ///< design
    BelowPort,  ///< a NIC's, which one of its ports outruns alone; two that do so together are by design
    Emulated,   ///< Gen1 x1, which is what a hypervisor shows when it states nothing
  };

  const Device* device;
  Reason reason;
  PcieLink actual;
  PcieLink expected;       ///< unknown for an emulated link, and for one below its port
  bool mayBeIdle = false;  ///< only the speed is low, as it is on an idle GPU
};

/// In the order of the devices, and once for the functions of one physical device.
std::vector<SlowLink> findSlowLinks(const Inventory& node);

/// Whether a device is a GPU, or a switch that leads to nothing but one GPU: such links slow down when idle.
bool leadsToOneGpu(const Inventory& node, const Device& device);

/// The same, unless that GPU is known to be busy.
bool mayBeIdle(const Inventory& node, const Device& device);
/// Whether a job's traffic may cross a device's link.
bool leadsToJobDevice(const Inventory& node, const Device& device);

}  // namespace topo
