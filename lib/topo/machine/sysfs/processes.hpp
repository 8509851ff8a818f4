#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

/// All are empty for a process that has ended, or that belongs to another namespace or user.
struct ProcessFacts {
  std::string command;
  std::string user;           ///< its name, or failing that its number
  std::string controlGroups;  ///< as /proc/PID/cgroup has them
};

ProcessFacts readProcess(const Machine& machine, std::int64_t pid);

}  // namespace topo
