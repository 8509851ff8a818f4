#pragma once

#include <span>

#include "topo/memory/decomposition.hpp"
#include "topo/memory/holders.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `memory --format`.
struct MemoryView {
  std::string_view name;
  std::string (*holders)(const MemoryReport& report, const Style& style);
  std::string (*trace)(const Decomposition& decomposition, const Style& style);
};

/// The first is the default.
std::span<const MemoryView> allMemoryViews();

}  // namespace topo
