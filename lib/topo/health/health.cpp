#include "topo/health/health.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

void applyPolicy(Inventory& node, const HealthOptions& options) {
  for (auto& device : node.devices) {
    if (options.isUnderLoad && device.accelerator) device.accelerator->isBusy = true;
  }
  const auto& nics = options.selection.nics;
  if (!nics) return;
  const Scope scope(node, options.selection);
  for (auto& port : node.ports) {
    if (!scope.covers(port)) port.shownRole = PortRole::Management;
    if (scope.covers(port) && nics->asks()) port.shownRole = PortRole::Jobs;
  }
  node.derive();
}

void checkSelectionIsThere(const Checkup& checkup, const Selection& selection) {
  const auto& node = checkup.node;
  const auto accelerators = std::ranges::count_if(node.devices, &Device::computes);
  for (const auto& entry : selection.gpus ? selection.gpus->entries() : std::vector<GpuSelection::Entry>()) {
    const auto found = std::ranges::count_if(node.devices, [&](const Device& device) {
      return device.computes() && entry.matches(device.number, device.id);
    });
    // Hidden GPUs have no numbers, but are on the bus; hidden partitions are not even there.
    const bool mayBeHidden =
        node.hidesDevices && !entry.id &&
        (entry.last < accelerators || std::ranges::any_of(node.devices, &Device::isPartition));
    if (found >= (entry.id ? 1 : entry.last - entry.first + 1) || mayBeHidden) continue;
    auto& finding = checkup.report(Rule::SelectedAbsent, "--gpus names {}, but the node has {}", entry.text,
                                   entry.id ? "no GPU there" : counted(accelerators, "GPU"));
    if (!entry.id && entry.first == entry.last && entry.first == accelerators)
      finding.note("GPUs count from 0, so all of them are 0-{}", accelerators - 1);
  }
  if (!selection.nics || !selection.nics->asks()) return;
  for (const auto& entry : selection.nics->entries()) {
    const auto matches = [&](const Port& port) {
      return selection.nics->matches(entry, candidateOf(node, port));
    };
    const bool isOnBus = node.deviceAt(entry.id) != nullptr;
    if (!isOnBus && (entry.id || !node.hidesNics()) && std::ranges::none_of(node.ports, matches) &&
        std::ranges::none_of(node.otherPorts, matches))
      checkup.report(Rule::SelectedAbsent, "--nics names {}, but the node has no such {}", entry.text,
                     entry.id ? "NIC" : "port");
  }
}

/// Causes come before what follows from them.
void checkHardware(const Checkup& checkup) {
  for (const auto check :
       {checkSourcesAnswered, checkDrivers, checkPcieLinks, checkGpuLinks, checkBoards, checkPorts,
        checkPeersAreAlike, checkCounters, checkVisibility, checkTransfers, checkAcs, checkIommu})
    check(checkup);
  checkNpus(checkup.node, nowhere, checkup.findings);
}

/// The accelerators behind the nearest switch that has any, from the device upward.
std::vector<std::string> gpusAffectedBy(const Inventory& node, const Device& device) {
  std::vector<std::string> names;
  if (device.computes() ||
      (device.kind == DeviceKind::Nic &&
       std::ranges::any_of(node.portsOf(device), [](const Port* port) { return !carriesJobs(port->role); })))
    return names;
  for (const auto* top = &device; top != nullptr && names.empty(); top = node.parentOf(*top)) {
    for (const auto& each : node.branchOf(*top)) {
      if (each.computes() && each.isPhysical()) names.push_back(describe(node, each));
    }
  }
  return names;
}

void nameAffectedGpus(const Inventory& node, HealthReport& report) {
  for (auto& finding : report.diagnostics) {
    const auto* device = node.deviceAt(finding.device);
    if (device == nullptr || node.hosts.size() > 1 || finding.severity == Severity::Note) continue;
    const auto names = gpusAffectedBy(node, *device);
    if (names.empty()) continue;
    if (device->kind == DeviceKind::Switch) {
      finding.sentence = Sentence("{}, which hurts {}", finding.message(), listed(names, 2));
    } else {
      finding.note("it serves {}", report.affectedGpus[*finding.device] = listed(names, 2));
    }
  }
}

/// A note of a rule that is usually worse says that this case is harmless or unknown, and so does one on the
/// IOMMU.
bool tellsOfFault(const Finding& finding) {
  if (finding.severity != Severity::Note || finding.rule == Rule::NoGpuDirect) return true;
  return infoOf(finding.rule).severity == Severity::Note && finding.rule != Rule::IommuMode;
}

Coverage coverageOf(const Inventory& node, const HealthOptions& options) {
  using enum SourceFailure::Kind;
  const auto hasFailed = [](const SourceFailure& failure) {
    return failure.kind == Absent || failure.kind == Failed;
  };
  if (std::ranges::any_of(node.failedSources, hasFailed) && !options.ignored.contains(Rule::NotChecked))
    return Coverage::Failed;
  if (std::ranges::none_of(node.devices, &Device::computes)) return Coverage::NoAccelerator;
  return node.hidesDevices || std::ranges::any_of(node.devices, &Device::isUnseenAccelerator)
             ? Coverage::Partial
             : Coverage::Whole;
}

}  // namespace

std::vector<const Finding*> HealthReport::allFindings() const {
  std::vector<const Finding*> all;
  all.reserve(diagnostics.size());
  for (const auto& finding : diagnostics) all.push_back(&finding);
  for (const auto& file : files) {
    for (const auto& finding : file.diagnostics) all.push_back(&finding);
  }
  return all;
}

std::size_t HealthReport::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(allFindings(), severity, &Finding::severity));
}

const Finding* HealthReport::worst() const {
  const auto all = allFindings();
  const auto found = std::ranges::max_element(all, {}, &Finding::severity);
  return found != all.end() && (*found)->severity != Severity::Note ? *found : nullptr;
}

HealthReport checkHealth(Inventory node, const Machine* machine, const HealthOptions& options) {
  applyPolicy(node, options);
  const auto release = options.release.value_or(releaseOf(node));
  HealthReport report{
      .name = node.name.value_or("node"), .library = release.name, .coverage = coverageOf(node, options)};
  const Scope scope(node, options.selection);
  Findings findings;
  const Checkup checkup{node, release, options, scope, findings};
  checkHardware(checkup);
  checkSelectionIsThere(checkup, options.selection);
  if (machine != nullptr) {
    checkSourcesAgree(checkup, *machine);
    report.files = checkConfiguration(checkup, *machine);
  }
  const auto unread = machine != nullptr
                          ? std::vector(machine->unreadFiles().begin(), machine->unreadFiles().end())
                          : node.unreadFiles;
  if (!unread.empty() && !options.ignored.contains(Rule::NotChecked)) {
    checkup.report(Rule::NotChecked, "could not read {}", listed(unread, 2));
    report.coverage = Coverage::Failed;
  }
  std::erase_if(findings.all(), [&](const Finding& finding) {
    return options.ignored.contains(finding.rule) || !scope.covers(finding.device);
  });
  if (options.expected != nullptr) {
    Findings ofExpected;
    checkHardware({*options.expected, release, HealthOptions{}, Scope(*options.expected, options.selection),
                   ofExpected});
    compareWithExpected(checkup, ofExpected);
  }

  std::ranges::move(findings.all(), std::back_inserter(report.diagnostics));
  const auto raise = [&](std::vector<Finding>& diagnostics) {
    for (auto& finding : diagnostics)
      if (options.raised.contains(finding.rule) && tellsOfFault(finding)) finding.severity = Severity::Error;
  };
  raise(report.diagnostics);
  for (auto& file : report.files) raise(file.diagnostics);
  std::ranges::stable_sort(report.diagnostics, std::greater(), &Finding::severity);
  nameAffectedGpus(node, report);
  return report;
}

}  // namespace topo
