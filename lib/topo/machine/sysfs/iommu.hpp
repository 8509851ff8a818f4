#pragma once

#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

enum class IommuMode : std::uint8_t { Unknown, Off, Passthrough, Translating };

/// How the IOMMU treats a function's transfers.
IommuMode readIommuMode(const Machine& machine, const PciFunction& function);

}  // namespace topo
