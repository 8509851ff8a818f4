#include "topo/health/standard.hpp"

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"
#include "topo/diff/wording.hpp"
#include "topo/loader/own_release.hpp"

namespace topo {
namespace {

/// These rules judge by what is usual, so a site that has blessed the same has its reason.
constexpr std::array kByDesign{
    Rule::LinkNarrow,      Rule::NarrowUplink,  Rule::SlowSwitch,    Rule::PortSlow, Rule::UnlikePeers,
    Rule::BoardIncomplete, Rule::GpuLinksFewer, Rule::NoRoutableGid, Rule::NoNic,    Rule::NoGpu};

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

/// Whether a device or a link between GPUs is gone, and not just slower.
bool isLoss(const Difference& difference) {
  using enum DifferenceKind;
  const auto kind = difference.kind;
  return difference.direction == Direction::Worse &&
         (kind == Missing || kind == Driver || kind == GpuLinks || (kind == NicState && !difference.isMinor));
}

/// Whether it may be why the host is planned slower.
bool mayBeCostly(const Difference& difference) {
  if (difference.isMinor) return false;
  return difference.direction == Direction::Worse ||
         (difference.direction == Direction::Other && changesPaths(difference.kind));
}

Severity severityBesideExpected(const Difference& difference, bool isGrave) {
  if (difference.direction == Direction::Better) return Severity::Note;
  // The user has said how fast the node should be, so whatever a job uses and is worse fails it.
  const bool fallsShort = difference.direction == Direction::Worse && !difference.isMinor;
  return isLoss(difference) || fallsShort || (isGrave && mayBeCostly(difference)) ? Severity::Error
                                                                                  : Severity::Warning;
}

/// Nobody has said that the best host is as all should be, so it counts how many are like it.
Severity severityInFleet(const Difference& difference, bool isGrave, const Prevalence& prevalence) {
  const auto all = prevalence.hosts();
  const auto sound = all - prevalence.hostsWith(difference);
  const bool isCommon = 3 * sound >= 2 * all && sound >= 3;
  if (isLoss(difference) && isCommon) return Severity::Error;
  if (difference.direction != Direction::Worse) {
    if (isGrave && isCommon && mayBeCostly(difference)) return Severity::Error;
    return 2 * sound > all ? Severity::Warning : Severity::Note;
  }
  // Hosts with fewer devices may have been bought so, but a link that is slow or down is no design.
  const bool isUnrare = 3 * sound >= all || (sound >= 2 && 10 * sound >= all);
  if (isGrave && mayBeCostly(difference) && isUnrare && difference.kind != DifferenceKind::Missing)
    return Severity::Error;
  return isUnrare || (isGrave && mayBeCostly(difference)) ? Severity::Warning : Severity::Note;
}

}  // namespace

DiffOptions diffOptionsFor(const HealthOptions& options, bool isInFleet) {
  using enum DifferenceKind;
  DiffOptions chosen{
      .ignored = options.ignoredKinds, .selection = options.selection, .release = options.release};
  chosen.ignored.insert({CurrentSpeed, CurrentWidth, Visibility, Lost, LinksUp, Fabric, NvlinkDomain,
                         Recovery, PortAccess, MemoryErrors, BusErrors, PortErrors,
                         DifferenceKind::BlockErrors, DifferenceKind::Wear});
  // Beside an expected node, the rule for a port that is down looks that port up itself.
  if (!isInFleet) chosen.ignored.insert(NicState);
  return chosen;
}

Standard::Standard(const Inventory& node, const HealthOptions& options, std::optional<Prevalence> inFleet)
    : node_(node),
      inFleet_(std::move(inFleet)),
      options_(diffOptionsFor(options, inFleet_.has_value())),
      comparer_(node, options_) {
  if (!inFleet_)
    checkDevices(
        {node, options.release.over(releaseOf(node)), HealthOptions{}, Scope(node, options.selection), own_});
}

void Standard::excuseWhatItShares(const Checkup& checkup) const {
  for (auto& finding : checkup.findings.all()) {
    const auto isSame = [&](const Finding& other) {
      // A finding about the whole node names its subject only among its values.
      return other.rule == finding.rule && other.device == finding.device && other.port == finding.port &&
             other.kind == finding.kind && (finding.device || other.sentence == finding.sentence);
    };
    const bool mayBeMeant = (finding.rule == Rule::GpuLinksDown || finding.rule == Rule::DeviceFileMissing) &&
                            finding.severity == Severity::Warning;
    if ((std::ranges::count(kByDesign, finding.rule) > 0 || mayBeMeant) && checkup.node.hosts.size() == 1 &&
        std::ranges::any_of(own_.all(), isSame))
      finding.note("so is the expected node's").severity = Severity::Note;
  }
}

std::vector<Difference> Standard::findDifferences(const Inventory& host) const {
  auto differences = comparer_.compare(withUnplacedAsInFile(host)).differences;
  if (node_.isTemplate()) std::erase_if(differences, isBeyondTemplate);
  if (inFleet_)
    std::erase_if(differences, [](const Difference& each) { return each.isNote || !each.needsWork(); });
  // Interfaces that are hidden, and partitions that are hidden or have no driver, are not even on the bus.
  const bool showsPartitions =
      !host.hidesDevices && std::ranges::any_of(host.devices, [](const Device& each) {
        return each.computes() && each.isDescribed();
      });
  std::erase_if(differences, [&](const Difference& difference) {
    if (difference.kind != DifferenceKind::Missing) return false;
    return difference.device ? !showsPartitions && isOfLaterPartition(node_, difference) : host.hidesNics();
  });
  return differences;
}

const CostEstimator& Standard::estimator() const {
  std::call_once(planned_, [&] { estimator_.emplace(node_, options_); });
  return *estimator_;
}

Severity Standard::severityOf(const Difference& difference, bool isGrave) const {
  if (difference.isNote || difference.kind == DifferenceKind::Kernel ||
      difference.kind == DifferenceKind::Library)
    return Severity::Note;
  return inFleet_ ? severityInFleet(difference, isGrave, *inFleet_)
                  : severityBesideExpected(difference, isGrave);
}

std::vector<PlanCost> Standard::compare(const Checkup& checkup) const {
  const auto rule = inFleet_ ? Rule::DiffersFromFleet : Rule::DiffersFromExpected;
  const auto differences =
      checkup.options.ignored.contains(rule) ? std::vector<Difference>() : findDifferences(checkup.node);
  auto& findings = checkup.findings.all();
  const bool mayBeSlower = std::ranges::any_of(differences, mayBeCostly) || countsOf(findings).errors > 0;
  auto costs = mayBeSlower && !checkup.node.isPartlyHidden() ? estimator().costsOf(checkup.node)
                                                             : std::vector<PlanCost>();
  std::erase_if(costs, [](const PlanCost& cost) { return cost.after > cost.before; });
  // Beside a node that cannot be planned, such as a template, whatever changes a path is taken to be grave.
  const bool isUnknown = !inFleet_ && mayBeSlower && !estimator().knowsReference();
  const bool isGrave = isUnknown || std::ranges::any_of(costs, &PlanCost::isGrave);
  for (const auto& difference : differences) {
    auto& finding =
        checkup.report(rule, "{}", messageOf(difference)).on(difference.device).about(difference.kind);
    if (difference.subject.kind == Part::Kind::Port) finding.port = difference.subject.id;
    if (const auto* gone =
            difference.kind == DifferenceKind::Missing ? node_.deviceAt(difference.device) : nullptr)
      finding.formerSlot = gone->slot.value_or("");
    finding.isOfAccelerator = difference.isOfAccelerator();
    finding.notes = consequencesOf(difference);
    finding.severity = severityOf(difference, isGrave);
    if (difference.direction == Direction::Better) finding.note("this node is the better for it");
    if (inFleet_ && difference.direction == Direction::Worse)
      finding.note("that is so on {} of the {} of its design", inFleet_->hostsWith(difference),
                   counted(inFleet_->hosts(), "host"));
  }
  for (const auto& fault : own_.all()) {
    const auto mends = [&](const Difference& each) {
      return each.direction == Direction::Better && each.device == fault.device;
    };
    if (fault.severity != Severity::Note && fault.device && std::ranges::any_of(differences, mends))
      checkup
          .report(rule, "the expected node has a fault of its own, {}: {}", infoOf(fault.rule).name,
                  fault.message())
          .advise("renew it from a sound node")
          .severity = Severity::Warning;
  }
  // What has gone, or has lost its driver, explains most else.
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) {
    return finding.rule == Rule::DiffersFromExpected || finding.rule == Rule::DiffersFromFleet;
  });
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) {
    return finding.rule == Rule::NoDriver || finding.rule == Rule::DriverMismatch ||
           finding.rule == Rule::GpuLost;
  });
  return costs;
}

void Standard::noteCosts(const Checkup& checkup, const std::vector<PlanCost>& costs) const {
  auto& findings = checkup.findings.all();
  const auto worst = std::ranges::max_element(findings, {}, &Finding::severity);
  if (worst == findings.end() || worst->severity == Severity::Note) return;
  for (const auto& cost : costs)
    worst->note("beside {}, {}", inFleet_ ? "the best of its design" : "the expected node", describe(cost));
  if (!costs.empty() && !(checkup.options.ignored.empty() && checkup.options.ignoredKinds.empty()))
    worst->note("{}", kCostIsOfWholeHost);
}

}  // namespace topo
