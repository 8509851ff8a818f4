#include <algorithm>

#include "topo/health/checks.hpp"

namespace topo {
namespace {

std::map<BusId, const ProbedDevice*> byAddress(const ProbeReport& report) {
  std::map<BusId, const ProbedDevice*> devices;
  for (const auto& device : report.devices) devices.emplace(device.id, &device);
  return devices;
}

/// The first source of a vendor is held against the bus when the inventory is made. The others only repeat
/// the kernel, so a node need not have them.
void compareDevicesWithKernel(const Machine& machine, const Probe& probe, const Probe& kernelProbe,
                              Findings& findings) {
  const auto& report = *machine.report(probe);
  if (!report.failure.empty()) {
    if (!report.isAbsent) findings.add(Rule::SourcesDisagree, {}, "{} {}", probe.title, report.failure);
    return;
  }
  const auto reported = byAddress(report);
  std::vector<BusId> unlisted;
  for (const auto& device : machine.report(kernelProbe)->devices) {
    // Some releases know only some partitions, and then not even every GPU.
    if (device.id.function != 0) return;
    if (!reported.contains(device.id)) unlisted.push_back(device.id);
  }
  if (unlisted.empty()) return;
  findings
      .add(Rule::SourcesDisagree, {}, "the kernel has a driver on GPU {}, which {} does not list",
           listedBusIds(unlisted), probe.title)
      .on(unlisted.front());
}

void compareLinksWithKernel(const Machine& machine, const Probe& probe, const Probe& kernelProbe,
                            Findings& findings) {
  const auto kernel = byAddress(*machine.report(kernelProbe));
  const auto reported = byAddress(*machine.report(probe));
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

void checkSourcesAgree(const Checkup& checkup, const Machine& machine) {
  // Where GPUs are hidden, the libraries take the XGMI links among the others for PCIe.
  if (checkup.node.hidesDevices) return;
  for (const auto& probe : allProbes()) {
    const auto* kernel = kernelProbeOf(probe.vendor);
    if (kernel == nullptr || kernel == &probe || !probe.listsDevices() || !machine.wasAsked(probe)) continue;
    if (!machine.report(probe) || machine.report(*kernel)->devices.empty()) continue;
    compareDevicesWithKernel(machine, probe, *kernel, checkup.findings);
    compareLinksWithKernel(machine, probe, *kernel, checkup.findings);
  }
}

void checkSourcesAnswered(const Checkup& checkup) {
  using enum SourceFailure::Kind;
  for (const auto& [kind, source, cause] : checkup.node.failedSources) {
    if (kind == NoDriver)
      checkup.report(Rule::NoDriver, "the driver is not loaded, or has not started: {} {}", source, cause);
    if (kind == Mismatch)
      checkup.report(Rule::DriverMismatch, "{} is of another release than the driver: it {}", source, cause);
    if (kind == LostDevices) checkup.report(Rule::GpuLost, "{} {}", source, cause);
  }
}

}  // namespace topo
