#pragma once

#include "topo/fabric/path_matrix.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// The paths for people, in the manner of `nvidia-smi topo -m`.
std::string renderMatrix(const PathMatrix& matrix, const Style& style);

}  // namespace topo
