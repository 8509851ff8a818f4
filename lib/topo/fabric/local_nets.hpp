#pragma once

#include "topo/fabric/policy.hpp"

namespace topo {

/// Whether GPU links join every two GPUs, directly or through a few others.
bool areAllLinked(const Policy& policy);

/// Whether RCCL keeps the nets for a job on one host. They carry nothing, but change its search.
bool keepsNetsWithinHost(const Paths& paths);

}  // namespace topo
