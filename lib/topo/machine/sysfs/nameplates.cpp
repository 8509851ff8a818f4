#include "topo/machine/sysfs/nameplates.hpp"

#include <fmt/format.h>

#include "topo/base/text.hpp"

namespace topo {

Answer unlessPlaceholder(const Answer& text) {
  constexpr auto kPlaceholders = std::to_array<std::string_view>(
      {"to be filled by o.e.m.", "not specified", "not applicable", "default string", "system serial number",
       "system product name", "none", "n/a", "na", "unknown", "0123456789", "123456789"});
  const auto value = lowerCase(trimmed(text.value_or("")));
  return value.find_first_not_of("0. ") == std::string::npos || std::ranges::count(kPlaceholders, value) > 0
             ? std::nullopt
             : text;
}

Answer readHostModel(const Machine& machine) {
  return unlessPlaceholder(machine.value(kHostModelFile, Need::None));
}

Answer readHostSerial(const Machine& machine) {
  return unlessPlaceholder(machine.value("/sys/class/dmi/id/product_serial", Need::None));
}

Answer readSerialNumber(const Machine& machine, const PciFunction& function) {
  if (function.kind() != DeviceKind::Nic)
    return unlessPlaceholder(function.value("serial_number", Need::None));
  return function.isAsleep()
             ? std::nullopt
             : unlessPlaceholder(machine.ask(Topic::SerialNumber, function.path(), Need::None));
}

std::map<BusId, std::string> readSlots(const Machine& machine) {
  std::map<BusId, std::string> slots;
  for (const auto& name : machine.list(kSlotsFolder, Need::None)) {
    const auto address =
        machine.value(fmt::format("{}/{}/address", kSlotsFolder, name), Need::None).value_or("");
    // A slot that stands for a whole bus has no device number.
    if (const auto id = BusId::parse(address + (std::ranges::count(address, ':') == 1 ? ":00.0" : ".0")))
      slots.emplace(*id, name);
  }
  return slots;
}

}  // namespace topo
