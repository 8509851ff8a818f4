#include "topo/health/health.hpp"

#include <algorithm>

#include <array>
#include "topo/base/text.hpp"
#include "topo/findings/causes.hpp"
#include "topo/health/checks.hpp"
#include "topo/health/nameplates.hpp"
#include "topo/health/standard.hpp"
#include "topo/inventory/gaps.hpp"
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
  for (const auto& [gpus, nics, isWhollyAbsent] : findAbsentEntries(node, selection)) {
    if (nics != nullptr) {
      checkup.report(Rule::SelectedAbsent, "--nics names {}, but the node has no such {}", nics->text,
                     nics->id ? "NIC" : "port");
      continue;
    }
    auto& finding = checkup.report(Rule::SelectedAbsent, "--gpus names {}, but the node has {}", gpus->text,
                                   gpus->id ? "no GPU there" : counted(accelerators, "GPU"));
    if (!gpus->id && gpus->first == gpus->last && gpus->first == accelerators)
      finding.note("GPUs count from 0, so all of them are 0-{}", accelerators - 1);
  }
}

/// A gap that a person would not expect is also a finding, which a site can ignore or raise.
void reportGaps(const Checkup& checkup, const std::vector<Gap>& gaps) {
  std::vector<std::string> files;
  for (const auto& gap : gaps) {
    using enum Gap::Kind;
    if (gap.kind == File) files.push_back(fmt::format("{}: {}", gap.what, gap.why));
    if (gap.kind != Source && gap.kind != Template && gap.kind != Asleep) continue;
    checkup.report(Rule::NotChecked, "{}", describe(gap)).severity =
        gap.matters || gap.kind == Template ? Severity::Warning : Severity::Note;
  }
  if (!files.empty()) checkup.report(Rule::NotChecked, "could not read {}", listed(files, 2));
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

void nameAffectedGpus(const Inventory& node, Finding& finding) {
  const auto* device = node.deviceAt(finding.device);
  const bool slowsTraffic = !finding.kind || changesPaths(*finding.kind);
  if (device == nullptr || node.hosts.size() > 1 || finding.severity == Severity::Note || !slowsTraffic)
    return;
  const auto names = gpusAffectedBy(node, *device);
  if (names.empty()) return;
  if (device->kind == DeviceKind::Switch) {
    finding.sentence = Sentence("{}, which hurts {}", finding.message(), listed(names, 2));
  } else {
    finding.affectedGpus = listed(names, 2);
    finding.note("it serves {}", finding.affectedGpus);
  }
}

/// A note of a rule that is usually worse says that this case is harmless or unknown, and so does one on the
/// IOMMU.
bool tellsOfFault(const Finding& finding) {
  if (finding.severity != Severity::Note || finding.rule == Rule::NoGpuDirect) return true;
  return infoOf(finding.rule).severity == Severity::Note && finding.rule != Rule::IommuMode;
}

Coverage coverageOf(const Inventory& node, const std::vector<Gap>& gaps) {
  if (std::ranges::any_of(gaps, &Gap::matters)) return Coverage::Failed;
  if (node.hidesBus) return Coverage::Partial;
  if (std::ranges::none_of(node.devices, &Device::computes)) return Coverage::NoAccelerator;
  const bool missesSome = node.hidesDevices ||
                          std::ranges::any_of(node.devices, &Device::isUnseenAccelerator) ||
                          std::ranges::count(gaps, Gap::Kind::Asleep, &Gap::kind) > 0;
  return missesSome ? Coverage::Partial : Coverage::Whole;
}

void dropIgnored(const Checkup& checkup) {
  std::erase_if(checkup.findings.all(), [&](const Finding& finding) {
    return checkup.options.ignored.contains(finding.rule) || !checkup.scope.covers(finding.device);
  });
}

void applyRaised(std::vector<Finding>& diagnostics, const HealthOptions& options) {
  for (auto& finding : diagnostics) {
    if (options.raised.contains(finding.rule) && tellsOfFault(finding)) finding.severity = Severity::Error;
  }
}

std::vector<Finding> conclude(const Checkup& checkup) {
  auto& all = checkup.findings.all();
  std::vector<Finding> diagnostics(std::make_move_iterator(all.begin()), std::make_move_iterator(all.end()));
  applyRaised(diagnostics, checkup.options);
  std::ranges::stable_sort(diagnostics, std::greater(), &Finding::severity);
  for (auto& finding : diagnostics) nameAffectedGpus(checkup.node, finding);
  return diagnostics;
}

const Release& releaseFor(const Inventory& node, const HealthOptions& options) {
  return options.release.over(releaseOf(node));
}

}  // namespace

std::string_view nameOf(Coverage coverage) {
  constexpr std::array<std::string_view, 4> kNames{"whole", "no-gpu", "partial", "failed"};
  return kNames.at(static_cast<std::size_t>(coverage));
}

/// Causes come before what follows from them.
void checkDevices(const Checkup& checkup) {
  for (const auto check :
       {checkSourcesAnswered, checkDrivers, checkHost, checkPcieLinks, checkGpuLinks, checkBoards, checkPorts,
        checkAddresses, checkPeersAreAlike, checkVisibility, checkTransfers, checkAcs, checkIommu})
    check(checkup);
  checkNpus(checkup.node, nowhere, checkup.findings);
}

std::vector<const Finding*> HealthReport::allFindings() const {
  std::vector<const Finding*> all;
  all.reserve(diagnostics.size());
  for (const auto& finding : diagnostics) all.push_back(&finding);
  for (const auto& file : files) {
    for (const auto& finding : file.diagnostics) all.push_back(&finding);
  }
  return all;
}

HealthSummary HealthReport::summary() const {
  const auto all = allFindings();
  FindingCounts counts;
  for (const auto* finding : all) counts.add(finding->severity);
  const auto worst = std::ranges::max_element(all, {}, &Finding::severity);
  return {
      {counts, gaps}, coverage, counts.errors + counts.warnings > 0 ? std::optional(**worst) : std::nullopt};
}

void HealthReport::add(const HealthReport& particulars) {
  diagnostics.insert(diagnostics.end(), particulars.diagnostics.begin(), particulars.diagnostics.end());
  std::ranges::stable_sort(diagnostics, std::greater(), &Finding::severity);
  files.insert(files.end(), particulars.files.begin(), particulars.files.end());
  gaps.insert(gaps.end(), particulars.gaps.begin(), particulars.gaps.end());
}

HealthReport checkParticulars(Inventory& node, const Machine* machine, const HealthOptions& options) {
  applyPolicy(node, options);
  const Scope scope(node, options.selection);
  Findings findings;
  const Checkup checkup{node, releaseFor(node, options), options, scope, findings};
  HealthReport report;
  checkDomainsAreAlike(checkup);
  checkAddressesDiffer(checkup);
  checkCounters(checkup);
  if (machine != nullptr) {
    checkSourcesAgree(checkup, *machine);
    report.files = checkConfiguration(checkup, *machine);
    node.unreadFiles.assign(machine->unreadFiles().begin(), machine->unreadFiles().end());
  } else if (node.source == Inventory::Source::Machine) {
    report.gaps.push_back({Gap::Kind::Form, "the settings of NCCL or RCCL and the agreement of the drivers",
                           "an inventory does not show them; give the node or a snapshot"});
  }
  dropIgnored(checkup);
  report.diagnostics = conclude(checkup);
  for (auto& file : report.files) applyRaised(file.diagnostics, options);
  return report;
}

HealthReport checkHardware(const Inventory& node, const Standard* standard, const HealthOptions& options) {
  const Scope scope(node, options.selection);
  Findings findings;
  const Checkup checkup{node,     releaseFor(node, options),
                        options,  scope,
                        findings, standard != nullptr ? standard->blessedNode() : nullptr};
  auto gaps = gapsOf(node);
  reportGaps(checkup, gaps);
  if (options.ignored.contains(Rule::NotChecked)) gaps = harmless(std::move(gaps));
  checkDevices(checkup);
  checkSelectionIsThere(checkup, options.selection);
  dropIgnored(checkup);
  if (standard != nullptr) standard->excuseWhatItShares(checkup);
  const auto saidCosts = raiseCostlyFaults(checkup);
  const auto costs = standard != nullptr ? standard->compare(checkup) : std::vector<PlanCost>();
  sayEachFaultOfHostOnce(findings);
  if (standard != nullptr && saidCosts.empty()) standard->noteCosts(checkup, costs);
  const auto coverage = coverageOf(node, gaps);
  return {.name = node.name.value_or("node"),
          .library = checkup.release.name,
          .libraryOrigin = checkup.release.origin,
          .diagnostics = conclude(checkup),
          .gaps = std::move(gaps),
          .coverage = coverage,
          .costs = saidCosts.empty() ? costs : saidCosts};
}

HealthReport checkHealth(Inventory node, const Machine* machine, const Standard* standard,
                         const HealthOptions& options) {
  const auto particulars = checkParticulars(node, machine, options);
  auto report = checkHardware(node, standard, options);
  report.add(particulars);
  const auto nameplates = HostNameplates::of(node);
  for (auto& finding : report.diagnostics) nameplates.addTo(finding, report.name);
  report.node = std::make_shared<const Inventory>(std::move(node));
  return report;
}

}  // namespace topo
