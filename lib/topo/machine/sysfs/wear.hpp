#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/machine/sysfs/network.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

// Counts of errors. All are running totals, and none is cleared by reading; amdgpu's `xgmi_error`, which is,
// is never read.

/// The errors in one block of an AMD GPU.
struct BlockErrors {
  std::string name{};
  std::int64_t corrected = 0;
  std::int64_t uncorrected = 0;
  std::int64_t deferred = 0;  ///< uncorrected too, in data that nothing has used yet

  bool isMemory() const { return name == "umc"; }
  std::int64_t notCorrected() const { return uncorrected + deferred; }
  friend auto operator<=>(const BlockErrors&, const BlockErrors&) = default;
};
std::vector<BlockErrors> readBlockErrors(const Machine& machine, const PciFunction& function);

/// The pages of an AMD GPU's memory that have gone bad. Unlike its counts of errors, they outlast a reboot.
struct BadPages {
  std::int64_t all = 0;
  std::int64_t inUse = 0;  ///< the driver has failed to take them out of use
};

std::optional<BadPages> readBadPages(const PciFunction& function);

/// The PCIe errors at both ends of a function's link.
struct BusErrors {
  std::optional<std::int64_t> corrected{};
  std::optional<std::int64_t> uncorrected{};
};
BusErrors readBusErrors(const PciFunction& function);

struct PortCounts {
  std::optional<std::int64_t> linkDrops{};
  std::optional<std::int64_t> linkRecoveries{};
  std::optional<std::int64_t> symbolErrors{};
  std::optional<std::int64_t> receiveErrors{};
  std::vector<std::string> saturated{};  ///< the counters that have reached the most that they can hold

  friend auto operator<=>(const PortCounts&, const PortCounts&) = default;
};
PortCounts readPortCounts(const Machine& machine, const NetworkPort& port);

}  // namespace topo
