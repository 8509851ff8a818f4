#pragma once

#include <map>

#include "topo/base/cpu_set.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

/// In the libraries' spelling and arithmetic. What is unknown is empty.
struct CpuIdentity {
  std::string arch;
  std::string vendor;
  std::optional<int> family;
  std::optional<int> model;
};

struct KernelNumaNode {
  int id = 0;
  CpuSet cpus;
  std::string mask;  ///< as the kernel spells it
};

CpuIdentity readCpuIdentity(const Machine& machine);
/// In ascending order; none on a kernel without NUMA.
std::vector<KernelNumaNode> readNumaNodes(const Machine& machine);

/// Each socket's cores, each as its hardware threads; empty if the machine does not say of every CPU in
/// `nodes`.
std::map<int, std::vector<CpuSet>> readSockets(const Machine& machine,
                                               const std::vector<KernelNumaNode>& nodes);

/// The threads that share each L3 cache of these cores; empty if the machine does not say of them all.
std::vector<CpuSet> readCaches(const Machine& machine, const std::vector<CpuSet>& cores);

/// Linux adds CPUID's extended family to the family, the libraries sixteen times it: 25 becomes 175.
constexpr int libraryFamily(int linuxFamily) {
  return linuxFamily <= 15 ? linuxFamily : 15 + 16 * (linuxFamily - 15);
}

/// The reverse. A number that the libraries cannot have written is taken for Linux's.
constexpr std::int64_t linuxFamily(std::int64_t family) {
  return family > 15 && family % 16 == 15 ? 15 + family / 16 : family;
}

}  // namespace topo
