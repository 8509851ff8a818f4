// The public header, in terms of the layers below. Only what it declares is exported from libtopo.

#include <algorithm>

#include "topo/api/views.hpp"
#include "topo/detect/detect.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/wording.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/topo.hpp"
#include "topo/trim/trim.hpp"
#include "topo/validate/validate.hpp"
#include "topo/xml/reader.hpp"

namespace topo {

struct Topology::State {
  Document document;
  Release release;
  Remarks remarks;
};

Topology::Topology(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Topology Topology::detect(const DetectOptions& options) {
  auto state = std::make_shared<State>();
  topo::DetectOptions inner;
  if (!options.library.empty()) inner.release = releaseNamed(options.library);
  state->release =
      detectInto(state->document,
                 OpenedNode::open(options.sysroot.empty() ? "live" : options.sysroot, state->remarks)
                     .requireMachine("detection"),
                 inner, state->remarks);
  return Topology(std::move(state));
}

Topology Topology::load(const std::string& path) {
  auto state = std::make_shared<State>();
  state->document = readTopology(path, state->remarks);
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
  // Reading a document fills its caches, so each call works on a copy of its own.
  const auto document = state_->document.clone();
  Remarks ignored;
  return view->render({document, state_->release}, ignored);
}

const std::vector<std::string>& Topology::remarks() const {
  return state_->remarks;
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
  static_assert(static_cast<int>(Verdict::Crashes) == static_cast<int>(Validation::Outcome::Crashes));
  static_assert(static_cast<int>(Severity::Error) == static_cast<int>(Finding::Level::Error));
  ValidationOptions inner{.complete = options.complete};
  if (!options.library.empty()) inner.releases.push_back(releaseNamed(options.library));
  const auto report = validateInput(Input::read(path, FileKind::Topology), inner).front();
  Validation validation{report.library, static_cast<Validation::Outcome>(report.verdict), {}};
  for (const auto& each : report.diagnostics) {
    validation.findings.push_back({std::string(infoOf(each.rule).name),
                                   static_cast<Finding::Level>(each.severity), each.position.line,
                                   each.position.column, each.message});
  }
  return validation;
}

}  // namespace topo
