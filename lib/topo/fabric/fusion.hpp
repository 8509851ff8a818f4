#pragma once

#include "topo/fabric/fabric.hpp"

namespace topo {

/// Makes one net of the ports of each adapter, as far as the release and its settings do.
void fusePorts(Fabric& fabric, const Release& release);

bool hasAdapterWithSeveralPorts(const Fabric& fabric);

}  // namespace topo
