// Counters and states of the moment. All are running totals, and none is cleared by reading; amdgpu's
// `xgmi_error`, which is, is never read.
#pragma once

#include "topo/machine/sysfs/network.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// The uncorrected errors in an AMD GPU's memories and other blocks.
std::optional<std::int64_t> readUncorrectedMemoryErrors(const Machine& machine, const PciFunction& function);

/// The uncorrected PCIe errors at both ends of a function's link.
std::optional<std::int64_t> readUncorrectedBusErrors(const PciFunction& function);

/// The names of a port's error counters that have reached the most that they can hold.
std::vector<std::string> readSaturatedCounters(const Machine& machine, const NetworkPort& port);

struct LinkStates {
  std::int64_t up = 0;
  std::int64_t down = 0;
};
/// The XGMI links as they are now, where the GPU's metrics have them; KFD lists those that the board should
/// have.
std::optional<LinkStates> readXgmiStates(const PciFunction& function, const Machine& machine);

}  // namespace topo
