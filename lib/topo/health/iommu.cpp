// Whether the IOMMU stands between devices that could talk to each other directly.

#include <algorithm>
#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

bool isKernelBefore(const Inventory& node, std::pair<int, int> release) {
  const auto numbers = node.kernel ? split(*node.kernel, ".-") : std::vector<std::string_view>();
  return numbers.size() >= 2 && std::pair(parseInteger(numbers[0]).value_or(INT32_MAX),
                                          parseInteger(numbers[1]).value_or(0)) < release;
}

}  // namespace

void checkIommu(const Checkup& checkup) {
  const auto& node = checkup.node;
  if (node.source != Inventory::Source::Machine || (lacksP2p(node) && !hasRdmaForJobs(node))) return;
  std::map<IommuMode, std::vector<BusId>> byMode;
  for (const auto& device : node.devices) {
    if (device.computes() && device.isPhysical() && device.id && !device.isHeldForOthers() &&
        checkup.scope.covers(device))
      byMode[device.iommu].push_back(*device.id);
  }
  const bool isArm = !node.numaNodes.empty() && node.numaNodes.front().cpu.arch == "arm64";
  for (const auto& [mode, devices] : byMode) {
    constexpr std::array<std::string_view, 4> kStates{"the IOMMU mode is unknown", "the kernel uses no IOMMU",
                                                      "the IOMMU is in passthrough mode",
                                                      "the IOMMU translates addresses"};
    auto& finding = checkup.report(Rule::IommuMode, "{}{}", kStates.at(static_cast<std::size_t>(mode)),
                                   byMode.size() > 1 ? " for " + listedBusIds(devices) : "");
    if (devices.size() == 1) finding.on(devices.front());
    if (mode == IommuMode::Translating && hasC2c(node)) {
      finding.note("Grace is built for that");
    } else if (mode == IommuMode::Translating) {
      finding
          .advise(isArm ? "on bare metal, boot with iommu.passthrough=1"
                        : "on bare metal, boot with iommu=pt")
          .severity = Severity::Warning;
    } else if (mode == IommuMode::Passthrough && hasC2c(node) && isKernelBefore(node, {6, 11})) {
      finding.note("on Grace before Linux 6.11 that stops CUDA")
          .advise("boot without iommu.passthrough=1")
          .severity = Severity::Warning;
    }
  }
}

}  // namespace topo
