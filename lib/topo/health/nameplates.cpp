#include "topo/health/nameplates.hpp"

namespace topo {

HostNameplates HostNameplates::of(const Inventory& node) {
  HostNameplates plates{node.model.value_or(""), node.serial.value_or("")};
  for (const auto& device : node.devices) {
    if (device.id && (device.slot || device.serial))
      plates.devices.push_back({*device.id, device.slot.value_or(""), device.serial.value_or("")});
  }
  return plates;
}

Nameplate HostNameplates::plateFor(const Finding& finding, const std::string& host) const {
  Nameplate plate{.host = host, .hostModel = model, .hostSerial = serial, .slot = finding.formerSlot};
  const auto device = std::ranges::find_if(
      devices, [&](const OfDevice& each) { return finding.device && each.id.isInSlotOf(*finding.device); });
  if (device != devices.end() && finding.kind != DifferenceKind::Missing) {
    plate.slot = device->slot;
    plate.serial = device->serial;
  }
  return plate;
}

void HostNameplates::addTo(Finding& finding, const std::string& host) const {
  if (finding.severity < (finding.device ? Severity::Warning : Severity::Error)) return;
  auto plate = plateFor(finding, host);
  if (!plate.hostSerial.empty() || !plate.slot.empty() || !plate.serial.empty())
    finding.nameplates.push_back(std::move(plate));
}

}  // namespace topo
