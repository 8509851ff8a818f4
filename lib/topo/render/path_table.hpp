#pragma once

#include "topo/fabric/path_matrix.hpp"

namespace topo {

/// TSV: each accelerator, by bus id, to every other and to every net. A dump of several hosts has two more
/// columns, for them.
std::string renderPaths(const PathMatrix& matrix);

}  // namespace topo
