#include "topo/health/caveats.hpp"

#include <algorithm>

#include "topo/health/health.hpp"
#include "topo/inventory/edits.hpp"
#include "topo/inventory/gaps.hpp"
#include "topo/inventory/names.hpp"

namespace topo {

Caveats findCaveats(const Inventory& node, const Selection& selection) {
  // The command says itself what it makes of a selection that matches nothing.
  auto report = checkHardware(node, nullptr, {.ignored = {Rule::SelectedAbsent}, .selection = selection});
  Caveats caveats{.gaps = harmless(std::move(report.gaps))};
  for (auto& finding : report.diagnostics) {
    if (finding.severity != Severity::Error && finding.rule != Rule::PortUnopenable) continue;
    finding.severity = Severity::Warning;
    caveats.faults.push_back(std::move(finding));
  }
  return caveats;
}

std::vector<std::string> leaveOutUnusable(Inventory& node) {
  const auto isLost = [&](const Device& device) { return device.isDescribed() && node.isLost(device); };
  const auto isClosed = [](const Port& port) { return port.canBeOpened == false; };
  std::vector<std::string> names;
  for (const auto& device : node.devices) {
    if (isLost(device) && device.isPhysical()) names.push_back(describe(node, device));
  }
  removeDevices(node, isLost);
  for (const auto& port : node.ports) {
    if (isClosed(port)) names.push_back(describe(node, port));
  }
  if (std::ranges::any_of(node.ports, isClosed)) removePorts(node, isClosed);
  return names;
}

}  // namespace topo
