#pragma once

#include "topo/base/error.hpp"
#include "topo/plan/plan.hpp"
#include "topo/xml/document.hpp"

namespace topo {

/// A plan as a file for NCCL_GRAPH_FILE. A graph that no file can state gets no channels, which leaves it to
/// the library, and a remark.
Document graphFileOf(const Plan& plan, const Release& release, Remarks& remarks);

}  // namespace topo
