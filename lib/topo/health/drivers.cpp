#include <algorithm>

#include "topo/health/checks.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// An `npu` is written from the bus alone, so it shows a driver only if a library named its SoC.
bool isDescribed(const Element& pci) {
  const auto* npu = pci.child(Tag::Npu);
  return pci.child(Tag::Gpu) != nullptr || !netsOf(pci).empty() || (npu != nullptr && npu->has(Key::Soc));
}

std::map<BusId, const ProbedDevice*> byAddress(const ProbeReport& report) {
  std::map<BusId, const ProbedDevice*> devices;
  for (const auto& device : report.devices) devices.emplace(device.id, &device);
  return devices;
}

void compareWithBus(const MachineUnderCheck& node, const Probe& probe, Findings& findings) {
  const auto& report = node.machine.report(probe);
  if (!report) return;
  const auto title = probe.title;
  const auto reported = byAddress(*report);
  std::vector<std::string> unlisted;
  for (const auto& [id, function] : node.bus) {
    const bool isItsKind = function.isAcceleratorOf(probe.vendor) && !function.hasVisibleParent();
    if (isItsKind && !reported.contains(id) && function.driver().value_or("vfio-pci") != "vfio-pci")
      unlisted.push_back(id.str());
  }
  if (unlisted.empty()) return;
  if (report->failure.empty()) {
    findings.add(Rule::SourcesDisagree, {}, "the kernel has a driver on {} {}, which {} does not list",
                 nameOf(vendorWithId(probe.vendor).kind), listed(unlisted), title);
    return;
  }
  auto& finding = findings.add(Rule::SourcesDisagree, {}, "{} {}", title, report->failure);
  // Where the kernel tells all that the library does, a node need not have the library.
  if (kernelProbeOf(probe.vendor) != nullptr && report->isAbsent) finding.severity = Severity::Note;
}

void compareLinksWithKernel(const Machine& machine, const Probe& probe, Findings& findings) {
  const auto* kernelProbe = kernelProbeOf(probe.vendor);
  const auto& library = machine.report(probe);
  if (!library || kernelProbe == nullptr || kernelProbe == &probe) return;
  const auto kernel = byAddress(*machine.report(*kernelProbe));
  const auto reported = byAddress(*library);
  // Some releases do not know partitions, so only links between devices that both list are compared.
  const auto linksOf = [&](const ProbedDevice& gpu) {
    std::map<BusId, int> links;
    for (const auto& link : *gpu.links) {
      if (link.target && kernel.contains(*link.target) && reported.contains(*link.target))
        links[*link.target] += link.count;
    }
    return links;
  };
  std::vector<std::string> differing;
  for (const auto& [id, gpu] : reported) {
    const auto same = kernel.find(id);
    if (same != kernel.end() && gpu->links && same->second->links && linksOf(*gpu) != linksOf(*same->second))
      differing.push_back(id.str());
  }
  if (!differing.empty())
    findings.add(Rule::SourcesDisagree, {}, "{} and the kernel disagree on the links of GPU {}", probe.title,
                 listed(differing));
}

}  // namespace

void checkDescribed(const Outline& outline, Findings& findings) {
  for (const auto* pci : outline.all(Tag::Pci)) {
    const auto kind = kindOf(*pci);
    if ((kind != DeviceKind::Gpu && kind != DeviceKind::Nic) || isDescribed(*pci)) continue;
    findings.add(Rule::NoDriver, {}, "{} is on the bus, but no driver described it", describe(*pci));
  }
}

void checkDrivers(const MachineUnderCheck& node, Findings& findings) {
  std::vector<std::pair<const Element*, Answer>> devices;
  for (const auto* pci : node.outline.all(Tag::Pci)) {
    const auto function = node.bus.find(busIdOf(*pci).value_or(BusId{}));
    const auto kind = kindOf(*pci);
    if (function != node.bus.end() && kind != DeviceKind::Switch && function->second.kind() == kind)
      devices.emplace_back(pci, function->second.driver());
  }
  // Some captures keep no driver links. There, a device that a driver describes has one.
  const bool showsDrivers =
      std::any_of(devices.begin(), devices.end(), [](const auto& each) { return each.second.has_value(); });
  for (const auto& [pci, driver] : devices) {
    if (driver == "vfio-pci") {
      findings.add(Rule::NoDriver, {}, "{} is held by vfio-pci, for a virtual machine", describe(*pci))
          .severity = Severity::Note;
    } else if (!driver && (showsDrivers || !isDescribed(*pci))) {
      findings.add(Rule::NoDriver, {}, "{} is on the bus, but has no driver", describe(*pci));
    }
  }
}

void checkSourcesAgree(const MachineUnderCheck& node, Findings& findings) {
  for (const auto& probe : allProbes()) {
    if (probe.use != Probe::Use::Topology || !hasDeviceOf(node.bus, probe.vendor)) continue;
    compareWithBus(node, probe, findings);
    compareLinksWithKernel(node.machine, probe, findings);
  }
}

}  // namespace topo
