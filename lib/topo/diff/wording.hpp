#pragma once

#include "topo/diff/difference.hpp"

namespace topo {

std::string messageOf(const Difference& difference);

/// What follows from it, a sentence each.
std::vector<std::string> consequencesOf(const Difference& difference);

}  // namespace topo
