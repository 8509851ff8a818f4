#pragma once

#include <cstdint>

#include "topo/base/cpu_set.hpp"

namespace topo {

// Where this process runs. What is set here passes on to a program that it becomes.

CpuSet readOwnCpus();
/// A failure is an Error.
void setOwnCpus(const CpuSet& cpus);

/// Whether it has fewer CPUs than its launcher, which is the nearest ancestor whose environment lacks the
/// variable that the launcher sets. It is false if that cannot be told.
bool hasFewerCpusThanLauncher(std::string_view variable);

enum class MemoryChoice : std::uint8_t { Made, KeptUsers, Refused };

/// Prefers a NUMA node's memory, unless a policy has been set already. Containers often refuse that.
MemoryChoice preferMemoryOf(unsigned numaNode);

}  // namespace topo
