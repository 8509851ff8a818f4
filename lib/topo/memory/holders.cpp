#include "topo/memory/holders.hpp"

#include <algorithm>

#include "topo/machine/kfd.hpp"
#include "topo/machine/pci_bus.hpp"
#include "topo/machine/processes.hpp"

namespace topo {
namespace {

/// No device has a pebibyte, and sums of such figures could overflow.
std::optional<std::int64_t> plausibleBytes(std::optional<std::int64_t> bytes) {
  return bytes >= 0 && bytes < std::int64_t{1} << 50U ? bytes : std::nullopt;
}

DeviceMemory groupHolders(const Machine& machine, DeviceKind kind, ProbedDevice device) {
  std::map<std::int64_t, std::optional<std::int64_t>> byPid;
  for (const auto& process : device.processes) {
    auto& total = byPid[process.pid];
    if (const auto bytes = plausibleBytes(process.bytes)) total = plausibleBytes(total.value_or(0) + *bytes);
  }
  std::map<Workload, WorkloadMemory> byWorkload;
  for (const auto& [pid, bytes] : byPid) {
    auto facts = readProcess(machine, pid);
    const auto workload = workloadOf(facts.controlGroups);
    auto& group = byWorkload.try_emplace(workload, WorkloadMemory{workload}).first->second;
    group.bytes += bytes.value_or(0);
    group.processes.push_back({pid, std::move(facts.command), bytes});
  }
  device.memoryUsed = plausibleBytes(device.memoryUsed);
  DeviceMemory memory{kind, std::move(device)};
  const auto larger = [](const auto& a, const auto& b) { return a.bytes > b.bytes; };
  for (auto& [workload, group] : byWorkload) {
    std::stable_sort(group.processes.begin(), group.processes.end(), larger);
    memory.workloads.push_back(std::move(group));
  }
  std::stable_sort(memory.workloads.begin(), memory.workloads.end(), larger);
  return memory;
}

}  // namespace

std::optional<std::int64_t> DeviceMemory::unaccounted() const {
  if (!device.memoryUsed) return std::nullopt;
  auto rest = *device.memoryUsed;
  for (const auto& group : workloads) rest -= group.bytes;
  // Shared buffers count for each process, and the figures are not from one instant.
  return std::max<std::int64_t>(rest, 0);
}

std::vector<DeviceMemory> findHolders(const Machine& machine, Remarks& remarks) {
  std::vector<DeviceMemory> devices;
  for (auto& gpu : readKfdMemory(machine))
    devices.push_back(groupHolders(machine, DeviceKind::Gpu, std::move(gpu)));
  if (!devices.empty() && !listsKfdProcesses(machine))
    remarks.emplace_back("KFD's list of processes cannot be read, so no holder is shown");
  const auto bus = readPciBus(machine);
  for (const auto& probe : allProbes()) {
    if (probe.use != Probe::Use::Memory || !hasDeviceOf(bus, probe.vendor)) continue;
    const auto& report = machine.report(probe);
    if (!report || !report->failure.empty()) {
      remarks.push_back(fmt::format(
          "{} {}", probe.title,
          report ? report->failure : "was not asked: no vendor library is loaded under --sysroot"));
      continue;
    }
    for (const auto& device : report->devices)
      devices.push_back(groupHolders(machine, vendorWithId(probe.vendor).kind, device));
  }
  std::sort(devices.begin(), devices.end(),
            [](const auto& a, const auto& b) { return a.device.id < b.device.id; });
  return devices;
}

}  // namespace topo
