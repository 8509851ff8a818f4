#pragma once

#include "topo/diff/difference.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// A copy without what is particular to one host but no difference (its name, hashes, GUIDs, comments and
/// what topo does not know), and with each value in one spelling.
Document reducedForComparison(const Document& document);

/// Gives a reduced reference the values that it lacks and a host equal to it has. Returns whether there were
/// any.
bool learnUnknownValues(Document& reference, const Document& host);

/// How a host differs from the reference. Both must have been reduced.
Comparison compareHosts(const Outline& reference, const Outline& host, const DiffOptions& options);

}  // namespace topo
