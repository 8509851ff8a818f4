#pragma once

#include "topo/fabric/path_matrix.hpp"
#include "topo/loader/graphs.hpp"

namespace topo {

/// What can be told from a graph alone.
void checkGraph(const Graph& graph, const Release& release, Findings& findings);

using ChannelNodes = std::vector<std::pair<const Channel*, std::vector<NodeId>>>;

/// Holds a graph to a topology's devices, and labels its nets with their names.
/// Returns, for each channel whose stops all exist, their nodes.
ChannelNodes resolveGraph(Graph& graph, const PathMatrix& matrix, Findings& findings);

/// Holds the channels' hops to the declared types and to the links' bandwidths.
void checkRoutes(const Graph& graph, const ChannelNodes& channels, const PathMatrix& matrix,
                 Findings& findings);

/// The fabric with its ports fused, if the graphs name a net by a number that only fusing gives.
Fabric fabricFor(const std::vector<Graph>& graphs, Fabric fabric, const Release& release);

}  // namespace topo
