// What stands between devices that could talk to each other directly: ACS and the IOMMU.

#include <algorithm>
#include <array>
#include <map>

#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"

namespace topo {
namespace {

std::string describeDeviceAt(const Inventory& node, BusId id) {
  const auto found = std::ranges::find(node.devices, id, &Device::id);
  return found != node.devices.end() ? describe(node, *found) : id.str();
}

}  // namespace

void checkAcs(const Inventory& node, Findings& findings) {
  if (!node.bridges) return;
  std::size_t unknown = 0;
  for (const auto& bridge : *node.bridges) {
    unknown += bridge.redirects ? 0 : 1;
    if (bridge.redirects != true) continue;
    findings
        .add(Rule::AcsRedirect, {}, "ACS on bridge {} redirects traffic between {} and {} through the CPU",
             bridge.id.str(), describeDeviceAt(node, bridge.accelerator),
             describeDeviceAt(node, bridge.other))
        .on(bridge.id);
  }
  if (unknown == 0) return;
  findings
      .add(Rule::AcsRedirect, {}, "ACS is unknown on {} between GPUs and their NICs or peers",
           counted(unknown, "bridge"))
      .note("only root can read it")
      .severity = Severity::Note;
}

void checkIommu(const Inventory& node, Findings& findings) {
  if (node.source != Inventory::Source::Machine) return;
  std::map<IommuMode, std::vector<BusId>> byMode;
  for (const auto& device : node.devices) {
    if (device.computes() && device.isPhysical() && device.id) byMode[device.iommu].push_back(*device.id);
  }
  for (const auto& [mode, devices] : byMode) {
    constexpr std::array<std::string_view, 4> kStates{"the IOMMU mode is unknown", "the kernel uses no IOMMU",
                                                      "the IOMMU is in passthrough mode",
                                                      "the IOMMU translates addresses"};
    auto& finding = findings.add(Rule::IommuMode, {}, "{}{}", kStates.at(static_cast<std::size_t>(mode)),
                                 byMode.size() > 1 ? " for " + listedBusIds(devices) : "");
    if (devices.size() == 1) finding.on(devices.front());
    if (mode == IommuMode::Translating)
      finding.advise("on bare metal, boot with iommu=pt").severity = Severity::Warning;
  }
}

}  // namespace topo
