#pragma once

#include "topo/loader/reach.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// TSV: each accelerator, by bus id, to every other and to every net.
std::string renderPaths(const Reach& reach);

/// The same for people, in the manner of `nvidia-smi topo -m`.
std::string renderMatrix(const Reach& reach, const Style& style);

}  // namespace topo
