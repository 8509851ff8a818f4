// The public header, in terms of the layers below. Only what it declares is exported from libtopo.

#include <algorithm>

#include "topo/api/checkup.hpp"
#include "topo/api/planning.hpp"
#include "topo/api/show.hpp"
#include "topo/api/views.hpp"
#include "topo/detect/detect.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/fleet_report.hpp"
#include "topo/diff/wording.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/inventory/gaps.hpp"
#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/trim/trim.hpp"
#include "topo/validate/validate.hpp"

namespace topo::inner {
/// The public header has types of the same names.
using Finding = topo::Finding;
using Gap = topo::Gap;
using Verdict = topo::Verdict;
}  // namespace topo::inner

#include "topo/topo.hpp"

namespace topo {
inline namespace api {
namespace {

Finding publicFindingOf(const inner::Finding& diagnostic) {
  static_assert(static_cast<int>(Severity::Error) == static_cast<int>(Finding::Level::Error));
  return {std::string(infoOf(diagnostic.rule).name), static_cast<Finding::Level>(diagnostic.severity),
          diagnostic.position.line, diagnostic.position.column, diagnostic.message()};
}

Verdict publicVerdictOf(const Assessment& assessment) {
  static_assert(static_cast<int>(inner::Verdict::Undecided) == static_cast<int>(Verdict::Undecided));
  return static_cast<Verdict>(assessment.verdict());
}

std::vector<Gap> publicGapsOf(const Assessment& assessment) {
  std::vector<Gap> gaps;
  gaps.reserve(assessment.gaps().size());
  for (const auto& gap : assessment.gaps()) gaps.push_back({gap.what, gap.why, gap.matters});
  return gaps;
}

ReleaseChoice choiceOf(const std::string& library) {
  return library.empty() ? ReleaseChoice() : ReleaseChoice(releaseGivenAs(library), {});
}

OpenedNode openOrLive(const std::string& operand, Remarks& remarks) {
  return OpenedNode::open(operand.empty() ? std::string(OpenedNode::kLive) : operand, remarks);
}

/// The node in a form that asks no machine any more, so that threads may share it.
OpenedNode storedFormOf(const OpenedNode& node) {
  Remarks saidAlready;
  if (node.isTopologyFile()) return {node.name(), node.topology({}, saidAlready)};
  return {node.name(), node.inventory(saidAlready)};
}

Topology::Device::Kind publicKindOf(DeviceKind kind) {
  using Kind = Topology::Device::Kind;
  switch (kind) {
    case DeviceKind::Gpu: return Kind::Gpu;
    case DeviceKind::Npu: return Kind::Npu;
    case DeviceKind::Nic: return Kind::Nic;
    case DeviceKind::Switch: return Kind::Switch;
    default: return Kind::Other;
  }
}

}  // namespace

struct Topology::State {
  Document document;
  Release release;
  Remarks remarks;
  OpenedNode node;  ///< the same, with what no topology file holds

  Inventory inventory() const {
    Remarks saidAlready;
    return node.inventory(saidAlready);
  }
};

Topology::Topology(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Topology Topology::detect(const DetectOptions& options) {
  Remarks remarks;
  const auto node = openOrLive(options.sysroot, remarks);
  topo::DetectOptions inner{.isForJobs = true};
  inner.release = choiceOf(options.library);
  Document document;
  auto release = detectInto(document, node.requireMachine("detection"), inner, remarks);
  return Topology(std::make_shared<State>(
      State{std::move(document), std::move(release), std::move(remarks), storedFormOf(node)}));
}

Topology Topology::load(const std::string& path) {
  Remarks remarks;
  const auto node = OpenedNode::open(path, remarks);
  auto document = node.topology({.isForJobs = true}, remarks);
  auto release = releaseOf(document);
  return Topology(std::make_shared<State>(
      State{std::move(document), std::move(release), std::move(remarks), storedFormOf(node)}));
}

Topology Topology::trim(const TrimOptions& options) const {
  auto document = state_->document.clone();
  auto remarks = state_->remarks;
  Selection selection;
  if (!options.gpus.empty()) selection.gpus.emplace(options.gpus);
  if (!options.nics.empty()) selection.nics.emplace(options.nics);
  trimAsAsked(document, selection, options.asTemplate, remarks);
  OpenedNode node(state_->node.name(), document.clone());
  if (!options.asTemplate && !state_->node.isTopologyFile()) {
    auto kept = inventoryOf(document);
    state_->node.addFacts(kept, OpenedNode::Facts::All);
    node = OpenedNode(node.name(), std::move(kept));
  }
  return Topology(std::make_shared<State>(
      State{std::move(document), state_->release, std::move(remarks), std::move(node)}));
}

std::string Topology::write(const std::string& format) const {
  const auto views = allViews();
  const auto view =
      std::find_if(views.begin(), views.end(), [&](const auto& each) { return each.name == format; });
  if (view == views.end()) throw Error("unknown format \"{}\"", format);
  Remarks ignored;
  if (view->isOfHardware) return showNode(state_->node, {*view}, ignored);
  return view->render({state_->document, state_->release, &state_->node}, ignored);
}

const std::vector<std::string>& Topology::remarks() const {
  return state_->remarks;
}

std::vector<Topology::Device> Topology::devices() const {
  const auto node = inventoryOf(state_->document);
  std::vector<Device> devices;
  for (const auto& each : node.devices) {
    auto& device = devices.emplace_back(
        Device{publicKindOf(each.kind), each.address, each.number, node.nodeOf(each).number, {}});
    for (const auto* port : node.portsOf(each)) device.ports.push_back(port->label);
  }
  return devices;
}

Topology::Path Topology::path(const std::string& from, const std::string& to) const {
  const Outline outline(state_->document);
  const auto node = inventoryOf(outline);
  const PathMatrix matrix(node, fabricOf(outline, state_->release), state_->release);
  const auto endpointNamed = [&](const std::string& name) {
    const auto* endpoint = matrix.find(name);
    if (endpoint == nullptr) throw Error("the topology has no GPU, NPU, NIC or port \"{}\"", name);
    return endpoint;
  };
  const auto isAccelerator = [&](const PathMatrix::Endpoint* endpoint) {
    return matrix.node(*endpoint).kind != NodeKind::Net;
  };
  const auto* start = endpointNamed(from);
  const auto* end = endpointNamed(to);
  if (!isAccelerator(start)) std::swap(start, end);
  if (!isAccelerator(start)) throw Error("neither {} nor {} is a GPU or NPU", from, to);
  const auto found = matrix.between(*start, *end);
  return {std::string(matrix.typeName(*start, found.type)), found.bandwidth};
}

std::vector<Topology::Change> Topology::diff(const Topology& other) const {
  return compare(other).changes;
}

Topology::Comparison Topology::compare(const Topology& other) const {
  const auto before = withUnplacedAsInFile(state_->inventory());
  const auto after = withUnplacedAsInFile(other.state_->inventory());
  const DiffOptions options{.relation = DiffOptions::Relation::Pair};
  HostGroup group{.differences = compareHosts(before, after, options).differences, .needsWork = true};
  std::vector<Change> changes;
  changes.reserve(group.differences.size());
  for (const auto& each : group.differences)
    changes.push_back({std::string(nameOf(each.kind)), messageOf(each), consequencesOf(each), each.isNote,
                       each.direction == Direction::Worse});
  dropNotes(group.differences);
  auto assessment = assess({}, gapsOf(before), options);
  assessment.add(assess(group, gapsOf(after), options));
  return {publicVerdictOf(assessment), std::move(changes), publicGapsOf(assessment)};
}

Topology::Plan Topology::plan(const PlanOptions& options) const {
  if (options.hosts < 0) throw Error("{} is not a number of hosts", options.hosts);
  PlanRequest request{.release = options.library.empty() ? ReleaseChoice(state_->release, {})
                                                         : choiceOf(options.library)};
  if (options.hosts > 0) request.hosts = options.hosts;
  Remarks ignored;
  const auto report = planNode(state_->node, request, ignored);
  const auto& main = report.plans.main;
  Plan result{.library = report.subject.release.name,
              .hosts = main.hosts,
              .channels = main.rings(),
              .busBandwidth = main.busBandwidth(),
              .allReduce = main.allReduce,
              .doubts = main.doubts,
              .verdict = publicVerdictOf(report.assessment()),
              .gaps = publicGapsOf(report.assessment())};
  for (const auto& each : report.diagnostics) result.findings.push_back(publicFindingOf(each));
  return result;
}

Validation validate(const std::string& path, const ValidateOptions& options) {
  static_assert(static_cast<int>(LoadResult::Crashes) == static_cast<int>(Validation::Outcome::Crashes));
  ValidationOptions inner{.complete = options.complete};
  inner.releases = {choiceOf(options.library)};
  const auto report = validateInput(Input::read(path, FileKind::Topology), inner).front();
  Validation validation{report.library, static_cast<Validation::Outcome>(report.verdict), {}};
  for (const auto& each : report.diagnostics) validation.findings.push_back(publicFindingOf(each));
  return validation;
}

Health check(const CheckOptions& options) {
  CheckRequest request;
  if (!options.expected.empty()) request.expected = {options.expected};
  request.options.release = choiceOf(options.library);
  Health health;
  const auto report = checkNode(openOrLive(options.node, health.remarks), request, health.remarks).health;
  const auto assessment = report.summary().assessment;
  health.isHealthy = assessment.exitStatus(false) == ExitStatus::Clean;
  health.verdict = publicVerdictOf(assessment);
  health.gaps = publicGapsOf(assessment);
  for (const auto* each : report.allFindings())
    health.faults.push_back({publicFindingOf(*each), each->device ? each->device->str() : ""});
  return health;
}

}  // namespace api
}  // namespace topo
