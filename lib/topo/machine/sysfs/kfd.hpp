#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// AMD's GPUs and partitions as the kernel's compute driver describes them. Nodes that cannot be read, as
/// in a container that was not given that GPU, are left out along with the links to them.
ProbeReport readKfd(const Machine& machine);

/// The memory that each process holds on each of them. Partitions count towards their GPU.
std::vector<ProbedDevice> readKfdMemory(const Machine& machine);
bool listsKfdProcesses(const Machine& machine);

}  // namespace topo
