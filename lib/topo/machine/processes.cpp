#include "topo/machine/processes.hpp"

namespace topo {

ProcessFacts readProcess(const Machine& machine, std::int64_t pid) {
  const auto directory = "/proc/" + std::to_string(pid);
  return {machine.value(directory + "/comm").value_or(""), machine.value(directory + "/cgroup").value_or("")};
}

}  // namespace topo
