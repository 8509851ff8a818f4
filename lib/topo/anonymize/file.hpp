#pragma once

#include <string>
#include "topo/anonymize/word_mask.hpp"

namespace topo {

/// A topology or graph file with its layout and its faults of grammar, and of its words only those that are
/// known. A value passes only where the libraries' grammar finds it in a known attribute, and only in the
/// form that the attribute has.
std::string anonymousFile(std::string bytes, WordMask& mask);

}  // namespace topo
