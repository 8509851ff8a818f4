#include <algorithm>

#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"

namespace topo {

void checkAcceleratorsFound(const Inventory& node, Findings& findings) {
  const auto& unknown = node.unknownAccelerators;
  if (!unknown.empty()) {
    findings
        .add(Rule::UnknownAccelerator, {}, "{} of a vendor that topo does not know went unchecked: {}",
             counted(unknown.size(), "accelerator"), listedBusIds(unknown))
        .on(unknown.front());
  } else if (std::ranges::none_of(node.devices, &Device::computes)) {
    findings.add(Rule::NoGpu, {}, "no GPU or NPU was found");
  }
}

void checkDrivers(const Inventory& node, Findings& findings) {
  for (const auto& device : node.devices) {
    const auto report = [&](std::string_view state) -> Diagnostic& {
      return findings.add(Rule::NoDriver, {}, "{} {}", describe(node, device), state).on(device.id);
    };
    // A file shows a driver only by what it describes, and cannot tell for an NPU.
    const bool isBareInFile = node.source == Inventory::Source::File && !device.isDescribed() &&
                              (device.kind == DeviceKind::Gpu || device.kind == DeviceKind::Nic);
    if (device.driver == "vfio-pci") {
      report("is held by vfio-pci, for a virtual machine").severity = Severity::Note;
    } else if (device.hasDriver == false) {
      report("is on the bus, but has no driver");
    } else if (isBareInFile) {
      report("is on the bus, but no driver described it");
    }
  }
}

}  // namespace topo
