#pragma once

#include "topo/fabric/path_matrix.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// TSV: each accelerator, by bus id, to every other and to every net.
std::string renderPaths(const PathMatrix& matrix);

/// The same for people, in the manner of `nvidia-smi topo -m`.
std::string renderMatrix(const PathMatrix& matrix, const Style& style);

}  // namespace topo
