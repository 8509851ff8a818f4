#pragma once

#include "topo/render/scene.hpp"

namespace topo {

/// A self-contained picture: the PCI tree from left to right, and the links between GPUs as arcs beside it.
std::string renderSvg(const Scene& scene);

}  // namespace topo
