#pragma once

#include "topo/base/diagnostic.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// Core counts that contradict the SoC, mixed chips and one-way links. None of it concerns the libraries,
/// which skip these elements.
void checkNpus(const Outline& outline, Findings& findings);

}  // namespace topo
