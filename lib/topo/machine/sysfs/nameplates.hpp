#pragma once

#include <map>
#include <string>

#include "topo/machine/sysfs/pci_bus.hpp"

namespace topo {

// What a repair ticket needs. Most serial numbers are for root alone, and are then simply unknown.

inline constexpr const char* kHostModelFile = "/sys/class/dmi/id/product_name";
inline constexpr const char* kSlotsFolder = "/sys/bus/pci/slots";

Answer readHostModel(const Machine& machine);
Answer readHostSerial(const Machine& machine);

/// An AMD GPU's or a NIC's. The latter may take a tenth of a second.
Answer readSerialNumber(const Machine& machine, const PciFunction& function);

/// Nothing if it is what makers leave in a field that they have not filled in.
Answer unlessPlaceholder(const Answer& text);

/// The firmware's name for each slot, by the first function in it.
std::map<BusId, std::string> readSlots(const Machine& machine);

}  // namespace topo
