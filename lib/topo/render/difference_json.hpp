#pragma once

#include "topo/base/json.hpp"
#include "topo/diff/difference.hpp"

namespace topo {

Json jsonOf(const Difference& difference);

}  // namespace topo
