#pragma once

#include <vector>

#include "topo/xml/outline.hpp"

namespace topo {

/// An accelerator with fewer NVLink, XGMI or HCCS links than most of its model in the same file have.
struct LinkShortfall {
  const Element* accelerator;
  std::int64_t links;
  std::int64_t usual;
};

std::vector<LinkShortfall> findLinkShortfalls(const std::vector<const Element*>& accelerators);

/// The sum of the counts of an accelerator's links, wherever they lead.
std::int64_t linkTotal(const Element& accelerator);

}  // namespace topo
