#pragma once

#include "topo/loader/graphs.hpp"
#include "topo/render/scene.hpp"

namespace topo {

/// For Graphviz.
std::string renderDot(const Scene& scene);
/// A cluster for each graph; an edge is labelled with the channels that use it.
std::string renderDot(const std::vector<Graph>& graphs);

}  // namespace topo
