#pragma once

#include <string>
#include <vector>

#include "topo/detect/opener.hpp"
#include "topo/memory/decomposition.hpp"
#include "topo/memory/holders.hpp"

namespace topo {

/// Who holds each device's memory. Only this machine or a tree has processes; any other form is an Error.
MemoryReport findHoldersOn(const OpenedNode& node, Remarks& remarks);

/// Reads a MemScope dump and decomposes it, with a remark if the instant lies outside it.
Decomposition decomposeTrace(const std::string& path, Instant instant, Remarks& remarks);

}  // namespace topo
