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

Nameplate HostNameplates::plateFor(const Finding& finding, std::optional<BusId> id,
                                   const std::string& host) const {
  Nameplate plate{.host = host, .hostModel = model, .hostSerial = serial, .slot = finding.formerSlot};
  const auto device =
      std::ranges::find_if(devices, [&](const OfDevice& each) { return id && each.id.isInSlotOf(*id); });
  if (device != devices.end() && finding.kind != DifferenceKind::Missing) {
    plate.slot = device->slot;
    plate.serial = device->serial;
  }
  return plate;
}

void HostNameplates::addTo(Finding& finding, const std::string& host) const {
  if (finding.severity < (finding.device ? Severity::Warning : Severity::Error)) return;
  const auto add = [&](std::optional<BusId> id) {
    auto plate = plateFor(finding, id, host);
    if (!plate.hostSerial.empty() || !plate.slot.empty() || !plate.serial.empty())
      finding.nameplates.push_back(std::move(plate));
  };
  add(finding.device);
  for (const auto id : finding.otherDevices) add(id);
}

}  // namespace topo
