#pragma once

#include "topo/base/error.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// Rewrites a topology in the dialect of `release`, and says what could not be carried over.
void convertTo(const Release& release, Document& document, Remarks& remarks);

/// A `gcn` as that release reads it: the name, or for the oldest the number.
std::string gcnFor(const Release& release, std::string_view gcn);

/// Writes each CPU's family as that release numbers it.
void renumberFamilies(const Release& release, Document& document);

}  // namespace topo
