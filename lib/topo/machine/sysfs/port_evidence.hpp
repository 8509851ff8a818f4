// What a machine shows of what its ports are for.
#pragma once

#include "topo/machine/sysfs/network.hpp"

namespace topo {

/// Finds planes and representors, and the adapters that this process cannot open. `ports` are those of the
/// RDMA devices.
void markRdmaPorts(const Machine& machine, std::vector<NetworkPort>& ports);

/// Finds representors, and joins the members of bonds. `interfaces` are the names of all of them, and
/// `ipSides` those that belong to an RDMA device, with its place among the ports.
void markInterfaces(const Machine& machine, const std::vector<std::string>& interfaces,
                    const std::map<std::string, std::size_t>& ipSides, std::vector<NetworkPort>& ports);

/// Whether an adapter says that it manages NVSwitches.
bool managesGpuSwitches(const Machine& machine, const NetworkPort& port);

}  // namespace topo
