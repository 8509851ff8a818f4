#pragma once

#include <string>
#include <vector>
#include "topo/base/path_list.hpp"

namespace topo {

/// For each path its file name without an ending such as `.xml`; or where those collide, the shortest tail
/// that tells them apart.
std::vector<std::string> hostNamesFor(const PathList& paths);

}  // namespace topo
