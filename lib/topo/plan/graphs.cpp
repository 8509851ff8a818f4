#include "topo/plan/graphs.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "topo/plan/groups.hpp"
#include "topo/plan/sequence.hpp"

namespace topo {
namespace {

PlannedGraph graphOf(const SearchSpace& space, GraphKind kind, PlannedGraph::Origin origin,
                     const ChannelStack& stack) {
  PlannedGraph graph{kind, origin, stack.settings, stack.count};
  graph.settings.limitInter = space.release().policy.rankOf(graph.settings.limitInter);
  graph.settings.limitIntra = space.release().policy.rankOf(graph.settings.limitIntra);
  std::set<NodeId> nets;
  for (int number = 0; number < stack.count; ++number) {
    auto& stops = graph.channels.emplace_back();
    const auto addNet = [&](const std::vector<Slot>& ends) {
      if (!space.usesNetwork()) return;
      stops.push_back(space.nets[ends[static_cast<std::size_t>(number)]].node);
      nets.insert(stops.back());
    };
    addNet(stack.entries);
    const auto gpus = stack.channel(number, space.gpus.size());
    for (const auto gpu : kind == GraphKind::Nvls ? gpus.first(1) : gpus)
      stops.push_back(space.gpus[gpu].node);
    addNet(stack.exits);
  }
  graph.nets.assign(nets.begin(), nets.end());
  return graph;
}

Slot fallbackNetOf(const SearchSpace& space, const SearchSpace::Gpu& gpu) {
  if (!space.rules().fallsBackToNetZero) return gpu.exits.nets.empty() ? 0 : gpu.exits.nets.front();
  const auto isZero = [&](const SearchSpace::Net& net) {
    return space.fabric().nodes[net.node].asNet().isNetZero;
  };
  const auto zero = std::ranges::find_if(space.nets, isZero);
  return zero == space.nets.end() ? 0 : static_cast<Slot>(zero - space.nets.begin());
}

/// One channel in the order of the GPUs.
ChannelStack fallbackOf(const SearchSpace& space, AttemptSettings settings) {
  constexpr double kSpeed = 0.1;
  settings.speedIntra = settings.speedInter = kSpeed;
  settings.limitIntra = settings.limitInter = PathType::Sys;
  ChannelStack stack{.settings = settings,
                     .count = 1,
                     .entries = {fallbackNetOf(space, space.gpus.front())},
                     .exits = {fallbackNetOf(space, space.gpus.back())}};
  stack.gpus.resize(space.gpus.size());
  std::iota(stack.gpus.begin(), stack.gpus.end(), Slot{0});
  return stack;
}

PlannedGraph searchOrFallBack(const SearchSpace& space, const Ladder& ladder, GraphKind kind,
                              const GraphGoal& goal) {
  const auto found = searchGraph(space, ladder, goal);
  return found.count > 0
             ? graphOf(space, kind, PlannedGraph::Origin::Search, found)
             : graphOf(space, kind, PlannedGraph::Origin::Fallback, fallbackOf(space, found.settings));
}

PlannedGraph modelGraph(const SearchSpace& space, const Ladder& ladder, const ModelFit& fit, GraphKind kind) {
  const auto pattern = kind == GraphKind::Ring ? GraphPattern::Ring : GraphPattern::BalancedTree;
  const double speed = ladder.total / fit.sharesOfTotal;
  PlannedGraph graph{kind, PlannedGraph::Origin::Model, firstSettingsOf(space, pattern, speed), fit.channels};
  if (space.usesNetwork()) graph.nets = space.policy.nets();
  return graph;
}

}  // namespace

std::string_view nameOf(GraphKind kind) {
  constexpr std::array<std::string_view, 3> kNames{"ring", "tree", "nvls"};
  return kNames.at(static_cast<std::size_t>(kind));
}

bool searchesNvls(const SearchSpace& space) {
  return space.release().settings.enablesNvls && space.hasGpuSwitch && space.sm >= kHopperSm &&
         std::ssize(space.gpus) >= space.rules().leastGpusForNvls;
}

std::vector<PlannedGraph> planGraphs(const SearchSpace& space, const ModelFit& fit, PlanDepth depth) {
  const Ladder ladder(space);
  if (fit.model)
    return {modelGraph(space, ladder, fit, GraphKind::Ring), modelGraph(space, ladder, fit, GraphKind::Tree)};

  const auto& rules = space.rules();
  const int leastRings = rules.needsTwoRingsForTwoIslands && hasTwoIslands(space.policy) ? 2 : 1;
  std::vector graphs{
      searchOrFallBack(space, ladder, GraphKind::Ring,
                       {GraphPattern::Ring, leastRings, fit.channelCap.value_or(rules.mostChannels)})};

  if (depth == PlanDepth::Bandwidth && !rules.treeLimitsRings) return graphs;
  const int rings = graphs.front().channelCount;
  graphs.push_back(
      searchOrFallBack(space, ladder, GraphKind::Tree,
                       {space.gpus.size() > 1 ? GraphPattern::BalancedTree : GraphPattern::Tree,
                        rules.treeMayHaveFewerChannels && space.heedsNets() ? 1 : rings, rings}));

  if (!searchesNvls(space)) return graphs;
  constexpr int kMostHeads = 32;
  const int heads = std::min(static_cast<int>(space.gpus.size()), kMostHeads);
  const auto nvls = searchGraph(space, ladder, {GraphPattern::Nvls, space.usesNetwork() ? 1 : heads, heads});
  if (nvls.count > 0) graphs.push_back(graphOf(space, GraphKind::Nvls, PlannedGraph::Origin::Search, nvls));
  return graphs;
}

}  // namespace topo
