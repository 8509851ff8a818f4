#pragma once

#include "topo/plan/channel.hpp"
#include "topo/plan/ladder.hpp"

namespace topo {

/// What a graph's search is asked for.
struct GraphGoal {
  GraphPattern pattern;
  int leastChannels;
  int mostChannels;
};

/// The crossing with which a graph's search begins.
Crossing firstCrossingOf(const SearchSpace& space, GraphPattern pattern);

/// Runs the library's sequence of attempts. The result has no channels if none was found.
ChannelStack searchGraph(const SearchSpace& space, const Ladder& ladder, const GraphGoal& goal);

}  // namespace topo
