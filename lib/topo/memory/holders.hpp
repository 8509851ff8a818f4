#pragma once

#include "topo/base/error.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/findings/verdict.hpp"
#include "topo/machine/machine.hpp"
#include "topo/memory/workload.hpp"

namespace topo {

struct Holder {
  std::int64_t pid;
  std::string command;                ///< empty if the process cannot be read
  std::optional<std::int64_t> bytes;  ///< a driver may list a process without saying
  std::string user{};                 ///< empty if the process cannot be read
};

struct WorkloadMemory {
  Workload workload;
  std::int64_t bytes = 0;
  std::vector<Holder> processes{};  ///< largest first
};

struct DeviceMemory {
  DeviceKind kind;
  ProbedDevice device;
  std::vector<WorkloadMemory> workloads{};  ///< largest first

  /// What the driver has handed out and no process accounts for; nothing if it does not give its total, or
  /// its processes.
  std::optional<std::int64_t> unaccounted() const;
};

struct MemoryReport {
  std::vector<DeviceMemory> devices;  ///< in bus order
  /// One matters if nothing is known of some device.
  std::vector<Gap> gaps;

  Assessment assessment() const { return {{}, gaps}; }
};

/// Who holds each device's memory now.
MemoryReport findHolders(const Machine& machine);

}  // namespace topo
