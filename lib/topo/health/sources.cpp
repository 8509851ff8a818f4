#include <algorithm>

#include "topo/health/checks.hpp"

namespace topo {
namespace {

std::map<BusId, const ProbedDevice*> byAddress(const ProbeReport& report) {
  std::map<BusId, const ProbedDevice*> devices;
  for (const auto& device : report.devices) devices.emplace(device.id, &device);
  return devices;
}

void compareWithBus(const Machine& machine, const PciBus& bus, const Probe& probe, Findings& findings) {
  const auto& report = machine.report(probe);
  if (!report) return;
  const auto title = probe.title;
  const auto reported = byAddress(*report);
  std::vector<BusId> unlisted;
  for (const auto& [id, function] : bus) {
    const bool isItsKind = function.isAcceleratorOf(probe.vendor) && !function.hasVisibleParent();
    if (isItsKind && !reported.contains(id) && function.driver().value_or("vfio-pci") != "vfio-pci")
      unlisted.push_back(id);
  }
  if (unlisted.empty()) return;
  if (report->failure.empty()) {
    findings
        .add(Rule::SourcesDisagree, {}, "the kernel has a driver on {} {}, which {} does not list",
             nameOf(vendorWithId(probe.vendor).kind), listedBusIds(unlisted), title)
        .on(unlisted.front());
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
  std::vector<BusId> differing;
  for (const auto& [id, gpu] : reported) {
    const auto same = kernel.find(id);
    if (same != kernel.end() && gpu->links && same->second->links && linksOf(*gpu) != linksOf(*same->second))
      differing.push_back(id);
  }
  if (!differing.empty())
    findings
        .add(Rule::SourcesDisagree, {}, "{} and the kernel disagree on the links of GPU {}", probe.title,
             listedBusIds(differing))
        .on(differing.front());
}

}  // namespace

void checkSourcesAgree(const Machine& machine, Findings& findings) {
  const auto bus = readPciBus(machine);
  for (const auto& probe : allProbes()) {
    if (probe.use != Probe::Use::Topology || !hasDeviceOf(bus, probe.vendor)) continue;
    compareWithBus(machine, bus, probe, findings);
    compareLinksWithKernel(machine, probe, findings);
  }
}

}  // namespace topo
