#include "topo/api/planning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include <functional>
#include <future>
#include "topo/health/caveats.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/plan/advice.hpp"
#include "topo/plan/choice.hpp"
#include "topo/plan/what_if.hpp"
#include "topo/render/verdict_views.hpp"
#include "topo/validate/validate.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

/// A node as it was given, from which subjects are made under different settings.
class PlanSource {
 public:
  PlanSource(const OpenedNode& node, const PlanRequest& request, Remarks& remarks)
      : domainSize_(request.domainSize) {
    if (node.isTopologyFile() || request.against)
      file_ = node.topology({.release = request.release, .isForJobs = true}, remarks);
    outline_ = Outline(file_, request.against ? Outline::Reading::ByLibrary : Outline::Reading::AsMeant);
    if (request.against)
      machine_ = OpenedNode::open(*request.against, remarks).inventory(remarks, Listing::WithVirtualOnes);
    node_ = node.isTopologyFile() ? inventoryOf(outline_) : node.inventory(remarks);
    isFile_ = node.isTopologyFile();
    // Pricing a fault takes plans of its own.
    caveats_ = std::async(findCaveats, hardware(), request.selection);
    leftOut_ = leaveOutUnusable(machine_ ? *machine_ : node_);
  }

  const Caveats& caveats() const { return caveats_.get(); }
  const std::vector<std::string>& leftOut() const { return leftOut_; }

  const Inventory& hardware() const { return machine_ ? *machine_ : node_; }

  PlanSubject subject(const Release& release) const {
    if (machine_) return inDomain(subjectOnMachine(outline_, *machine_, release));
    return inDomain(isFile_ ? subjectOfFile(outline_, node_, release) : subjectOf(node_, release));
  }

  PlanSubject subjectWithoutFile(const Release& release) const {
    return inDomain(subjectOnMachine(Outline(), machine_.value(), release));
  }

  /// The first reason for which the release would not take the file as it is meant.
  std::optional<Finding> objectionOf(const Release& release) const {
    if (!isFile_ && !machine_) return std::nullopt;
    const auto input = Input::fromBytes(file_.source().name(),
                                        isFile_ ? std::string(file_.source().text()) : writeXml(file_));
    const auto report =
        validateInput(input, {.releases = {release}, .against = machine_ ? &*machine_ : nullptr}).front();
    return report.cause() != nullptr ? std::optional(*report.cause()) : std::nullopt;
  }

 private:
  PlanSubject inDomain(PlanSubject subject) const {
    if (domainSize_) subject.domainSize = domainSize_;
    subject.isDomainSizeAssumed = subject.isDomainSizeAssumed && !domainSize_;
    return subject;
  }

  std::optional<int> domainSize_;
  Document file_;
  Outline outline_;
  Inventory node_;
  std::optional<Inventory> machine_;
  bool isFile_ = false;
  std::shared_future<Caveats> caveats_;
  std::vector<std::string> leftOut_;
};

std::vector<std::string> applyChanges(PlanSubject& subject, const PlanRequest& request) {
  std::vector<std::string> changes;
  changes.reserve(request.links.size() + request.degradedLinks.size() + request.without.size() + 2);
  requireSelected(subject, request.selection);
  for (const auto& link : request.links) changes.push_back(setLink(subject, link));
  for (const auto& link : request.degradedLinks) changes.push_back(degradeLink(subject, link));
  for (const auto& name : request.without) changes.push_back(leaveOut(subject, name));
  keepOnly(subject, request.selection);
  const auto& fabric = subject.fabric;
  if (request.selection.gpus) changes.push_back("on " + counted(fabric.all(NodeKind::Gpu).size(), "GPU"));
  if (request.selection.nics) changes.push_back("with " + counted(fabric.all(NodeKind::Net).size(), "port"));
  return changes;
}

std::vector<int> hostCountsFor(const PlanSubject& subject, const PlanRequest& request) {
  if (request.hosts) return {*request.hosts};
  const int joined = request.domainSize.value_or(subject.hostsInFabric);
  if (joined > 1) return {joined, 1};
  return hasJobNetwork(subject) || subject.domainSize > 1 ? std::vector{2, 1} : std::vector{1};
}

PlanReport::Plans plansOf(const PlanSubject& subject, const std::vector<int>& hostCounts) {
  PlanReport::Plans plans{planJob(subject, hostCounts.front())};
  if (hostCounts.size() > 1) plans.alone = planJob(subject, hostCounts.back());
  return plans;
}

PlanReport::Plans plansOrRefusal(const std::function<PlanReport::Plans()>& plans, const std::string& name,
                                 const PlanSource& source, Remarks& remarks) {
  try {
    return plans();
  } catch (const Error& error) {
    // One of them may be why.
    remarkOnCaveats(source.caveats(), remarks);
    throw Error("{}: {}", name, error.what());
  }
}

/// What the plan is shown beside, which differs from it in one thing: the release, the file, or else all the
/// changes.
std::optional<PlanSubject> subjectBefore(const PlanSource& source, const PlanRequest& request,
                                         const Release& plain, const Release& release, bool hasChanges) {
  if (!request.formerRelease && !request.against)
    return hasChanges || !request.settings.empty() ? std::optional(source.subject(plain)) : std::nullopt;
  Remarks saidAlready;
  auto subject = request.formerRelease
                     ? source.subject(request.settings.applyTo(
                           request.formerRelease->over(releaseOf(source.hardware())), saidAlready))
                     : source.subjectWithoutFile(release);
  if (subject.release.gpuVendor != release.gpuVendor)
    throw Error("--for: {} and {} drive different GPUs, so neither is an upgrade of the other",
                subject.release.title, release.title);
  try {
    applyChanges(subject, request);
  } catch (const Error&) {
    return std::nullopt;  // a change names something that only the file has
  }
  return subject;
}

std::string doubtFrom(const Finding& objection, const std::string& file) {
  return fmt::format("the library would {} {}, at line {}: {}",
                     isFatal(objection.effect) ? "not load" : "misread", file, objection.position.line,
                     objection.message());
}

/// As a job's topology file, one that does not load is an error. As a description of a node, it is a doubt.
void addObjection(PlanReport& report, Finding objection, const std::string& file, bool isInUse) {
  report.plans.main.doubts.push_back(doubtFrom(objection, file));
  if (isInUse) report.diagnostics.insert(report.diagnostics.begin(), std::move(objection));
}

}  // namespace

PlanReport planNode(const OpenedNode& node, const PlanRequest& request, Remarks& remarks) {
  const PlanSource source(node, request, remarks);
  const auto plain = request.release.over(releaseOf(source.hardware()));
  const auto release = request.settings.applyTo(plain, remarks);
  auto subject = source.subject(release);
  if (!source.leftOut().empty())
    subject.doubts.push_back(
        fmt::format("the plan is without {}, which no job can use now", listed(source.leftOut())));
  if (request.against) doubtClaims(subject, source.subjectWithoutFile(release));
  if (request.domainSize > 1 && subject.fabric.all(NodeKind::GpuSwitch).empty())
    throw Error("--domain: {} has no NVSwitch, through which NVLink could join hosts", node.name());
  const auto hostCounts = hostCountsFor(subject, request);
  auto changes = applyChanges(subject, request);
  const auto before = subjectBefore(source, request, plain, release, !changes.empty());
  auto plansBefore =
      before ? std::async(plansOf, std::cref(*before), hostCounts) : std::future<PlanReport::Plans>();
  const auto name = request.against.value_or(node.name());
  auto plans = plansOrRefusal([&] { return plansOf(subject, hostCounts); },
                              name + (request.settings.empty() ? "" : " with " + request.settings.describe()),
                              source, remarks);
  PlanReport report{source.hardware().name.value_or(request.against.value_or(node.nameByFile())),
                    std::move(subject), std::move(plans), std::move(changes)};
  if (request.against) report.file = node.name();
  try {
    if (before) report.unchanged = plansBefore.get();
  } catch (const Error& error) {
    // A change may be what makes a plan possible, such as a port's speed or a choice among too many GPUs.
    remarks.push_back(fmt::format("there is no unchanged plan to compare with: {}", error.what()));
  }
  if (request.formerRelease && report.unchanged) {
    report.formerRelease = before->release;
    if (const auto objection = source.objectionOf(before->release))
      report.unchanged->main.doubts.push_back(doubtFrom(*objection, node.name()));
  }
  if (!request.settings.empty()) report.changes.push_back("with " + request.settings.describe());

  report.bottlenecks = bottlenecksOf(report.plans.main);
  report.diagnostics = adviseOn(report.subject, report.plans.main, report.bottlenecks);
  if (const auto& alone = report.plans.alone) addAdviceOn(report.subject, *alone, report.diagnostics);
  const auto& [faults, gaps] = source.caveats();
  report.diagnostics.insert(
      std::ranges::find_if(report.diagnostics,
                           [](const Finding& each) { return each.severity != Severity::Error; }),
      faults.begin(), faults.end());
  report.gaps = gaps;
  remarkOnGaps(gaps, remarks);
  if (auto objection = source.objectionOf(release))
    addObjection(report, std::move(*objection), node.name(), request.against.has_value());
  std::erase_if(report.diagnostics,
                [&](const Finding& finding) { return request.ignored.contains(finding.rule); });
  if (request.showsSizes) report.sizes = timingsBySize(report.plans.main, report.subject.release);
  if (request.ranksFailures)
    report.failures = rankFailures(report.subject, report.plans.all(), request.progress);
  return report;
}

}  // namespace topo
