#include "topo/plan/choice.hpp"

#include <algorithm>
#include "topo/base/text.hpp"
#include "topo/fabric/edits.hpp"

namespace topo {
namespace {

NicSelection::Candidate candidateOf(const PlanSubject& subject, NodeId net, std::string_view name) {
  const auto* nic = subject.deviceOf(net);
  return {name, subject.fabric.nodes[net].asNet().port, nic != nullptr ? nic->id : std::nullopt};
}

bool anyNameOf(const PlanSubject& subject, NodeId net, const auto& fits) {
  return std::ranges::any_of(split(subject.fabric.nodes[net].name, "+"),
                             [&](std::string_view name) { return fits(candidateOf(subject, net, name)); });
}

}  // namespace

void keepOnly(PlanSubject& subject, const Selection& selection) {
  auto& fabric = subject.fabric;
  for (const auto gpu : fabric.all(NodeKind::Gpu)) {
    const auto& node = fabric.nodes[gpu];
    if (selection.gpus && !selection.gpus->keeps(node.asGpu().dev, BusId::parseTyped(node.name)))
      removeNode(fabric, gpu);
  }
  for (const auto net : fabric.all(NodeKind::Net)) {
    if (selection.nics &&
        !anyNameOf(subject, net, [&](const auto& candidate) { return selection.nics->keeps(candidate); }))
      removeNode(fabric, net);
  }
}

void requireSelected(const PlanSubject& subject, const Selection& selection) {
  const auto& fabric = subject.fabric;
  for (const auto& entry :
       selection.gpus ? std::span(selection.gpus->entries()) : std::span<const GpuSelection::Entry>()) {
    const auto fits = [&](NodeId gpu) {
      return entry.matches(fabric.nodes[gpu].asGpu().dev, BusId::parseTyped(fabric.nodes[gpu].name));
    };
    if (std::ranges::none_of(fabric.all(NodeKind::Gpu), fits))
      throw Error("--gpus: the node has no GPU {}", entry.text);
  }
  if (!selection.nics) return;
  for (const auto& entry : selection.nics->entries()) {
    const auto fits = [&](NodeId net) {
      return anyNameOf(subject, net,
                       [&](const auto& candidate) { return selection.nics->matches(entry, candidate); });
    };
    if (selection.nics->asks() && std::ranges::none_of(fabric.all(NodeKind::Net), fits))
      throw Error("--nics: the job has no NIC {}", entry.text);
  }
}

}  // namespace topo
