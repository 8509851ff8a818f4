// The public header, in terms of the layers below. Only what it declares is exported from libtopo.

#include <algorithm>

#include "topo/api/checkup.hpp"
#include "topo/api/views.hpp"
#include "topo/detect/detect.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/wording.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/trim/trim.hpp"
#include "topo/validate/validate.hpp"

namespace topo::inner {
/// The public header has a type of the same name.
using Finding = topo::Finding;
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
};

Topology::Topology(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Topology Topology::detect(const DetectOptions& options) {
  auto state = std::make_shared<State>();
  topo::DetectOptions inner{.isForJobs = true};
  if (!options.library.empty()) inner.release = releaseNamed(options.library);
  state->release =
      detectInto(state->document,
                 OpenedNode::open(options.sysroot.empty() ? std::string(OpenedNode::kLive) : options.sysroot,
                                  state->remarks)
                     .requireMachine("detection"),
                 inner, state->remarks);
  return Topology(std::move(state));
}

Topology Topology::load(const std::string& path) {
  auto state = std::make_shared<State>();
  state->document = OpenedNode::open(path, state->remarks).topology({.isForJobs = true}, state->remarks);
  state->release = releaseOf(state->document);
  return Topology(std::move(state));
}

Topology Topology::trim(const TrimOptions& options) const {
  auto state = std::make_shared<State>(State{state_->document.clone(), state_->release, state_->remarks});
  Selection selection;
  if (!options.gpus.empty()) selection.gpus.emplace(options.gpus);
  if (!options.nics.empty()) selection.nics.emplace(options.nics);
  trimAsAsked(state->document, selection, options.asTemplate, state->remarks);
  return Topology(std::move(state));
}

std::string Topology::write(const std::string& format) const {
  const auto views = allViews();
  const auto view =
      std::find_if(views.begin(), views.end(), [&](const auto& each) { return each.name == format; });
  if (view == views.end()) throw Error("unknown format \"{}\"", format);
  Remarks ignored;
  return view->render({state_->document, state_->release}, ignored);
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
  std::vector<Change> changes;
  for (const auto& difference :
       compareHosts(inventoryOf(state_->document), inventoryOf(other.state_->document), {}).differences)
    changes.push_back({std::string(nameOf(difference.kind)), messageOf(difference),
                       consequencesOf(difference), difference.isNote});
  return changes;
}

Validation validate(const std::string& path, const ValidateOptions& options) {
  static_assert(static_cast<int>(LoadResult::Crashes) == static_cast<int>(Validation::Outcome::Crashes));
  ValidationOptions inner{.complete = options.complete};
  if (!options.library.empty()) inner.releases.push_back(releaseNamed(options.library));
  const auto report = validateInput(Input::read(path, FileKind::Topology), inner).front();
  Validation validation{report.library, static_cast<Validation::Outcome>(report.verdict), {}};
  for (const auto& each : report.diagnostics) validation.findings.push_back(publicFindingOf(each));
  return validation;
}

Health check(const CheckOptions& options) {
  CheckRequest request;
  if (!options.expected.empty()) request.expected = {options.expected};
  if (!options.library.empty()) request.options.release = releaseNamed(options.library);
  Health health;
  const auto node =
      OpenedNode::open(options.node.empty() ? std::string(OpenedNode::kLive) : options.node, health.remarks);
  const auto report = checkNode(node, request, health.remarks);
  health.isHealthy = report.summary().assessment.exitStatus(false) == ExitStatus::Clean;
  for (const auto* each : report.allFindings())
    health.faults.push_back({publicFindingOf(*each), each->device ? each->device->str() : ""});
  return health;
}

}  // namespace api
}  // namespace topo
