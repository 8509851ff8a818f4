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

/// The limits and the crossing with which a graph's search begins, at a speed.
AttemptSettings firstSettingsOf(const SearchSpace& space, GraphPattern pattern, double speed);

/// Runs the library's sequence of attempts. The result has no channels if none was found.
ChannelStack searchGraph(const SearchSpace& space, const Ladder& ladder, const GraphGoal& goal);

}  // namespace topo
