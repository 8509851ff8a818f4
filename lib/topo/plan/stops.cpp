#include "topo/plan/stops.hpp"

#include <algorithm>

#include "topo/fabric/fusion.hpp"

namespace topo {
namespace {

std::optional<NodeId> findAbsentRelay(const Policy& group) {
  for (const auto from : group.gpus()) {
    for (const auto to : group.gpus()) {
      const auto& path = group.path(from, to);
      if (path.type == PathType::Nvb && std::ranges::count(group.gpus(), path.next) == 0) return path.next;
    }
  }
  return std::nullopt;
}

std::optional<NodeId> findUnswitchedGpu(const SearchSpace& space) {
  using enum SearchRules::Unswitched;
  const auto rule = space.rules().stopsAtUnswitchedGpu;
  if (rule == None || (space.usesNetwork() && rule != Any) || !searchesNvls(space)) return std::nullopt;
  for (const auto& gpu : std::span(space.gpus).first(rule == FirstOnOneHost ? 1 : space.gpus.size())) {
    if (gpu.toSwitch.type == PathType::Dis) return gpu.node;
  }
  return std::nullopt;
}

bool namesAbsentNet(const SearchSpace& space, const std::vector<PlannedGraph>& graphs) {
  const auto isZero = [&](const SearchSpace::Net& net) {
    return space.fabric().nodes[net.node].asNet().isNetZero;
  };
  return space.usesNetwork() && space.rules().fallsBackToNetZero && space.rules().treeLimitsRings &&
         std::ranges::count(graphs, PlannedGraph::Origin::Fallback, &PlannedGraph::origin) > 0 &&
         std::ranges::none_of(space.nets, isZero);
}

/// The mesh's trees across hosts name its GPUs by their `dev`.
bool isMisnumberedMesh(const SearchSpace& space, const ModelFit& fit) {
  const auto isBeyond = [&](const SearchSpace::Gpu& gpu) {
    return space.fabric().nodes[gpu.node].asGpu().dev >= std::ssize(space.gpus);
  };
  return fit.model == BuiltInModel::Mesh && space.usesNetwork() &&
         !space.release().settings.disablesRailTrees && std::ranges::any_of(space.gpus, isBeyond);
}

}  // namespace

std::optional<Plan::Stop> findStop(const PlanSubject& subject, const SearchSpace& space, const ModelFit& fit,
                                   const std::vector<PlannedGraph>& graphs) {
  using enum Plan::Stop::Kind;
  const auto& settings = space.release().settings;
  if (!settings.mergesPorts && space.rules().fusion.whenOff == PortFusion::WhenOff::StopsJob &&
      hasAdapterWithSeveralPorts(subject.fabric))
    return Plan::Stop{UnfusedPorts};
  if (const auto relay = findAbsentRelay(space.policy)) return Plan::Stop{AbsentRelay, relay};
  if (const auto gpu = findUnswitchedGpu(space)) return Plan::Stop{UnswitchedGpu, gpu};
  if (isMisnumberedMesh(space, fit)) return Plan::Stop{MisnumberedMesh};
  if (settings.namesUnknownChoice) return Plan::Stop{UnknownChoice};
  if (namesAbsentNet(space, graphs)) return Plan::Stop{AbsentNet};
  return std::nullopt;
}

}  // namespace topo
