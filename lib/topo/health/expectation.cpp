// A node beside a known good one, with each fault said once.
#include <algorithm>

#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/wording.hpp"
#include "topo/health/checks.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

/// A rule and a kind of difference that tell of one fault, if they concern the same device.
struct SameFault {
  DifferenceKind kind;
  Rule rule;
};
/// Here the finding knows the cause, so the difference gives way.
constexpr auto kSaidByFinding = std::to_array<SameFault>({{DifferenceKind::Driver, Rule::NoDriver},
                                                          {DifferenceKind::Driver, Rule::GpuLost},
                                                          {DifferenceKind::Driver, Rule::PortsLost},
                                                          {DifferenceKind::GpuLinks, Rule::GpuLinksDown}});
/// Here the difference is the surer, so the finding gives way.
constexpr auto kSaidByDifference = std::to_array<SameFault>({{DifferenceKind::NicSpeed, Rule::PortSlow},
                                                             {DifferenceKind::LinkSpeed, Rule::LinkNarrow},
                                                             {DifferenceKind::LinkWidth, Rule::LinkNarrow},
                                                             {DifferenceKind::LinkSpeed, Rule::NarrowUplink},
                                                             {DifferenceKind::LinkWidth, Rule::NarrowUplink},
                                                             {DifferenceKind::LinkSpeed, Rule::SlowSwitch},
                                                             {DifferenceKind::LinkWidth, Rule::SlowSwitch},
                                                             {DifferenceKind::Firmware, Rule::UnlikePeers},
                                                             {DifferenceKind::Mode, Rule::UnlikePeers},
                                                             {DifferenceKind::LinkLayer, Rule::UnlikePeers},
                                                             {DifferenceKind::LinkRate, Rule::UnlikePeers},
                                                             {DifferenceKind::Bond, Rule::BondDegraded}});
/// These rules judge by what is usual, so a site that has blessed the same has its reason.
constexpr std::array kByDesign{Rule::LinkNarrow,    Rule::NarrowUplink, Rule::SlowSwitch,
                               Rule::PortSlow,      Rule::UnlikePeers,  Rule::BoardIncomplete,
                               Rule::GpuLinksFewer, Rule::NoUsablePort};

bool areOneFault(std::span<const SameFault> table, const Difference& difference, const Finding& finding) {
  return finding.device == difference.device && std::ranges::any_of(table, [&](const SameFault& row) {
           return row.kind == difference.kind && row.rule == finding.rule;
         });
}

/// A template lists only the devices that matter to it, often behind switches that it has invented.
bool isBeyondTemplate(const Difference& difference) {
  using enum DifferenceKind;
  const auto* missing = difference.kind == Missing ? std::get_if<Parts>(&difference.before) : nullptr;
  const bool isOfSwitches = missing != nullptr && std::ranges::all_of(*missing, [](const Part& part) {
                              return part.deviceKind == DeviceKind::Switch;
                            });
  const auto* place = difference.kind == Moved ? std::get_if<Place>(&difference.after) : nullptr;
  return isOfSwitches || difference.kind == Added || difference.kind == Order ||
         (place != nullptr && !place->address && !place->numaNode);
}

bool isOfLaterPartition(const Inventory& expected, const Difference& difference) {
  const auto* device = expected.deviceAt(difference.device);
  return device != nullptr && device->isPartition() && !device->isPhysical();
}

std::vector<Difference> findDifferences(const Checkup& checkup) {
  const auto& health = checkup.options;
  using enum DifferenceKind;
  DiffOptions options{
      .ignored = health.ignoredKinds, .selection = health.selection, .release = checkup.release};
  // Ports that are down, links that have trained low and hidden devices have rules of their own.
  options.ignored.insert({NicState, CurrentSpeed, CurrentWidth, Visibility});
  auto differences = compareHosts(withUnplacedAsInFile(*checkup.options.expected),
                                  withUnplacedAsInFile(checkup.node), options)
                         .differences;
  if (checkup.options.expected->isTemplate()) std::erase_if(differences, isBeyondTemplate);
  // Hidden partitions and interfaces are not even on the bus.
  std::erase_if(differences, [&](const Difference& difference) {
    if (difference.kind != Missing) return false;
    if (!difference.device) return checkup.node.hidesNics();
    return checkup.node.hidesDevices && isOfLaterPartition(*health.expected, difference);
  });
  return differences;
}

/// The cost is the whole node's, so it is said once, on the worst finding.
void addCosts(const Checkup& checkup) {
  auto& findings = checkup.findings.all();
  const auto worst = std::ranges::max_element(findings, {}, &Finding::severity);
  // What is hidden from this process is not lost to jobs.
  if (worst == findings.end() || worst->severity == Severity::Note || checkup.node.hidesDevices ||
      checkup.node.hidesNics())
    return;
  const CostEstimator estimator(*checkup.options.expected,
                                {.selection = checkup.options.selection, .release = checkup.release});
  const auto costs = estimator.costsOf(checkup.node);
  for (const auto& cost : costs) worst->note("beside the expected node, {}", describe(cost));
  if (!costs.empty() && !(checkup.options.ignored.empty() && checkup.options.ignoredKinds.empty()))
    worst->note("{}", kCostIsOfWholeHost);
}

}  // namespace

void compareWithExpected(const Checkup& checkup, const Findings& ofExpected) {
  auto& findings = checkup.findings.all();
  auto differences = checkup.options.ignored.contains(Rule::DiffersFromExpected) ? std::vector<Difference>()
                                                                                 : findDifferences(checkup);
  const auto hasError = [&](const auto& fits) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.severity == Severity::Error && fits(finding);
    });
  };
  const bool lacksDriver = hasError([](const Finding& finding) {
    return (finding.rule == Rule::NoDriver || finding.rule == Rule::DriverMismatch) && !finding.device;
  });
  std::erase_if(differences, [&](const Difference& difference) {
    return (lacksDriver && isAccelerator(difference.subject.deviceKind) &&
            (difference.kind == DifferenceKind::Driver ||
             isOfLaterPartition(*checkup.options.expected, difference))) ||
           hasError([&](const Finding& finding) { return areOneFault(kSaidByFinding, difference, finding); });
  });
  const auto leavesGpusShort = [](const Difference& difference) {
    return difference.kind == DifferenceKind::GpuLinks ||
           (difference.kind == DifferenceKind::Missing &&
            std::ranges::any_of(std::get<Parts>(difference.before), isAccelerator, &Part::deviceKind));
  };
  std::erase_if(findings, [&](const Finding& finding) {
    const bool isOfCounts = finding.rule == Rule::GpuLinksFewer || finding.rule == Rule::BoardIncomplete;
    return std::ranges::any_of(differences, [&](const Difference& difference) {
      return (isOfCounts && leavesGpusShort(difference)) ||
             areOneFault(kSaidByDifference, difference, finding);
    });
  });
  for (auto& finding : findings) {
    const auto isSame = [&](const Finding& other) {
      return other.rule == finding.rule && other.device == finding.device;
    };
    const bool isOfCard = finding.rule == Rule::GpuLinksDown && finding.severity == Severity::Warning;
    if ((std::ranges::count(kByDesign, finding.rule) > 0 || isOfCard) && checkup.node.hosts.size() == 1 &&
        std::ranges::any_of(ofExpected.all(), isSame))
      finding.note("so is the expected node's").severity = Severity::Note;
  }
  for (const auto& difference : differences) {
    auto& finding =
        checkup.report(Rule::DiffersFromExpected, "{}", messageOf(difference)).on(difference.device);
    finding.notes = consequencesOf(difference);
    if (difference.isNote) finding.severity = Severity::Note;
  }
  // What has gone, or has lost its driver, explains most else.
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& finding) { return finding.rule == Rule::DiffersFromExpected; });
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) {
    return finding.rule == Rule::NoDriver || finding.rule == Rule::DriverMismatch ||
           finding.rule == Rule::GpuLost;
  });
  addCosts(checkup);
}

}  // namespace topo
