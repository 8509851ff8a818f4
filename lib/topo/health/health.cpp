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
  for (const auto& difference :
       compareHosts(withUnplacedAsInFile(expected), withUnplacedAsInFile(node), options).differences) {
    auto& finding =
        findings.add(Rule::DiffersFromExpected, {}, "{}", messageOf(difference)).on(difference.device);
    finding.notes = consequencesOf(difference);
    if (difference.isNote) finding.severity = Severity::Note;
  }
}

/// A link that the known good node has too is slow by design, and one that it does not have is a difference.
void checkLinkMaximaBeside(const Inventory& node, const Inventory* expected, Findings& findings) {
  Findings slow;
  checkLinkMaxima(node, nowhere, slow);
  checkLinksBelowPorts(node, slow);
  const auto linkAt = [](const Inventory& each, std::optional<BusId> id) {
    const auto found = std::ranges::find(each.devices, id, &Device::id);
    return found != each.devices.end() ? found->maximumLink : PcieLink{};
  };
  for (auto& finding : slow.all()) {
    const auto good =
        expected != nullptr && node.hosts.size() == 1 ? linkAt(*expected, finding.device) : PcieLink{};
    if (good.bandwidth() && good != linkAt(node, finding.device)) continue;
    if (good.bandwidth()) finding.note("so is the expected node's").severity = Severity::Note;
    findings.all().push_back(std::move(finding));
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
  checkLinkMaximaBeside(node, options.expected, findings);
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
