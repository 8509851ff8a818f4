#include "topo/health/health.hpp"

#include <algorithm>

#include "topo/detect/detect.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/wording.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

void checkExpected(const Inventory& node, const Inventory& expected, const Release& release,
                   Findings& findings) {
  // Ports that are down and links that have trained low have rules of their own.
  const DiffOptions options{
      .ignored = {DifferenceKind::NicState, DifferenceKind::CurrentSpeed, DifferenceKind::CurrentWidth},
      .release = release};
  for (const auto& difference : compareHosts(expected, node, options).differences) {
    auto& finding =
        findings.add(Rule::DiffersFromExpected, {}, "{}", messageOf(difference)).on(difference.device);
    finding.notes = consequencesOf(difference);
    if (difference.isNote) finding.severity = Severity::Note;
  }
}

}  // namespace

std::size_t HealthReport::count(Severity severity) const {
  auto total = countOf(diagnostics, severity);
  for (const auto& file : files) total += countOf(file.diagnostics, severity);
  return total;
}

HealthReport checkHealth(const Inventory& node, const Machine* machine, const HealthOptions& options) {
  const auto release = options.release.value_or(releaseOf(node));
  HealthReport report{node.name.value_or("node"), release.name, {}, {}};
  Findings findings;
  if (options.expected != nullptr) checkExpected(node, *options.expected, release, findings);
  checkCurrentLinks(node, findings);
  checkLinkMaxima(node, nowhere, findings);
  checkPeerLinkCounts(node, findings);
  checkPorts(node, options.expected, findings);
  checkNpus(node, nowhere, findings);
  checkAcceleratorsFound(node, findings);
  checkDrivers(node, findings);
  checkAcs(node, findings);
  checkIommu(node, findings);
  report.hasAccelerators = std::ranges::any_of(node.devices, &Device::computes);
  if (machine != nullptr) {
    checkSourcesAgree(*machine, findings);
    report.files = checkConfiguration(*machine, release, options.ignored, findings);
  }
  for (auto& finding : findings.all()) {
    if (!options.ignored.contains(finding.rule)) report.diagnostics.push_back(std::move(finding));
  }
  std::stable_sort(report.diagnostics.begin(), report.diagnostics.end(),
                   [](const auto& a, const auto& b) { return a.severity > b.severity; });
  return report;
}

}  // namespace topo
