#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// Whether the machine is a virtual one; nothing if it does not show it.
std::optional<bool> isGuest(const Machine& machine);

/// `6.8.0-1009-nvidia`.
Answer readKernelRelease(const Machine& machine);

Answer readBiosVersion(const Machine& machine);

/// The version that a driver's module states. Those that come with the kernel state none.
Answer readDriverVersion(const Machine& machine, const std::string& driver);

/// Bytes.
std::optional<std::int64_t> readNumaMemory(const Machine& machine, std::int64_t numaNode);

/// Whether the kernel moves pages towards the CPUs that use them.
std::optional<bool> readNumaBalancing(const Machine& machine);

/// The bytes that this process may lock; -1 for any number.
std::optional<std::int64_t> readLockedMemoryLimit(const Machine& machine);

}  // namespace topo
