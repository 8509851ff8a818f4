// What stands between devices that could talk to each other directly: ACS and the IOMMU.

#include <algorithm>
#include <array>

#include "topo/health/checks.hpp"
#include "topo/machine/iommu.hpp"

namespace topo {
namespace {

bool computes(const PciFunction& function) {
  return function.kind() == DeviceKind::Gpu || function.kind() == DeviceKind::Npu;
}

/// The root port first.
std::vector<PciFunction> bridgesAbove(const PciFunction& function) {
  std::vector<PciFunction> bridges;
  for (auto bridge = function.port(); bridge; bridge = bridge->port())
    bridges.insert(bridges.begin(), *bridge);
  return bridges;
}

struct Crossing {
  PciFunction bridge;
  std::string between;
};

/// The bridges that traffic between a GPU and a NIC or peer under the same root port crosses.
std::map<BusId, Crossing> bridgesOnDirectPaths(const PciBus& bus) {
  std::vector<std::pair<const PciFunction*, std::vector<PciFunction>>> devices;
  for (const auto& [id, function] : bus) {
    if ((computes(function) || function.kind() == DeviceKind::Nic) && !function.hasVisibleParent())
      devices.emplace_back(&function, bridgesAbove(function));
  }
  std::map<BusId, Crossing> crossings;
  for (const auto& [gpu, above] : devices) {
    if (!computes(*gpu)) continue;
    for (const auto& [other, otherAbove] : devices) {
      const auto [mine, theirs] =
          std::mismatch(above.begin(), above.end(), otherAbove.begin(), otherAbove.end(),
                        [](const auto& a, const auto& b) { return a.id() == b.id(); });
      if (mine == above.begin()) continue;  // they meet at the CPU anyway
      const auto between = fmt::format("{} {} and {} {}", nameOf(gpu->kind()), gpu->id().str(),
                                       nameOf(other->kind()), other->id().str());
      for (const auto& part : {std::span(mine, above.end()), std::span(theirs, otherAbove.end())}) {
        for (const auto& bridge : part) crossings.try_emplace(bridge.id(), Crossing{bridge, between});
      }
    }
  }
  return crossings;
}

}  // namespace

void checkAcs(const MachineUnderCheck& node, Findings& findings) {
  std::size_t unknown = 0;
  for (const auto& [id, crossing] : bridgesOnDirectPaths(node.bus)) {
    const auto redirects = crossing.bridge.redirectsPeerTraffic();
    unknown += redirects ? 0 : 1;
    if (redirects == true)
      findings.add(Rule::AcsRedirect, {}, "ACS on bridge {} redirects traffic between {} through the CPU",
                   id.str(), crossing.between);
  }
  if (unknown == 0) return;
  findings
      .add(Rule::AcsRedirect, {}, "ACS is unknown on {} between GPUs and their NICs or peers",
           counted(unknown, "bridge"))
      .note("only root can read it")
      .severity = Severity::Note;
}

void checkIommu(const MachineUnderCheck& node, Findings& findings) {
  std::map<IommuMode, std::vector<std::string>> byMode;
  for (const auto& [id, function] : node.bus) {
    if (computes(function)) byMode[readIommuMode(node.machine, function)].push_back(id.str());
  }
  for (const auto& [mode, devices] : byMode) {
    constexpr std::array<std::string_view, 4> kStates{"the IOMMU mode is unknown", "the kernel uses no IOMMU",
                                                      "the IOMMU is in passthrough mode",
                                                      "the IOMMU translates addresses"};
    auto& finding = findings.add(Rule::IommuMode, {}, "{}{}", kStates.at(static_cast<std::size_t>(mode)),
                                 byMode.size() > 1 ? " for " + listed(devices) : "");
    if (mode == IommuMode::Translating)
      finding.advise("on bare metal, boot with iommu=pt").severity = Severity::Warning;
  }
}

}  // namespace topo
