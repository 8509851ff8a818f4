#pragma once

#include <optional>
#include <string>

#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

/// What amdgpu's `gpu_metrics` says of the XGMI links as they are now. KFD lists those that the board should
/// have.
struct XgmiStates {
  std::int64_t up = 0;
  std::int64_t down = 0;
  std::optional<std::string> unknownFormat{};  ///< `1.9`; the links are then not counted
};

/// Nothing if the file is absent, or of a format from before it told of links.
std::optional<XgmiStates> readXgmiStates(const PciFunction& function, const Machine& machine);

}  // namespace topo
