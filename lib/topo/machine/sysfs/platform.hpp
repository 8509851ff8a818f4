#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// Whether the machine is a virtual one; nothing if it does not show it.
std::optional<bool> isGuest(const Machine& machine);

/// `6.8.0-1009-nvidia`.
Answer readKernelRelease(const Machine& machine);

}  // namespace topo
