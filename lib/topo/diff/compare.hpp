#pragma once

#include "topo/diff/difference.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// Removes what is particular to one host without being a difference (its name, hashes, GUIDs, comments and
/// what topo does not know), and gives each value one spelling.
void reduceForComparison(Document& document);

/// How a host differs from the reference. Both must have been reduced.
Comparison compareHosts(const Outline& reference, const Outline& host, const DiffOptions& options);

}  // namespace topo
