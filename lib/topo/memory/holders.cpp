#include "topo/memory/holders.hpp"

#include <algorithm>

#include "topo/machine/sysfs/kfd.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"
#include "topo/machine/sysfs/processes.hpp"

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
    group.processes.push_back({pid, std::move(facts.command), bytes, std::move(facts.user)});
  }
  device.memoryUsed = plausibleBytes(device.memoryUsed);
  device.memoryReserved = plausibleBytes(device.memoryReserved);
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
  if (!device.memoryUsed || device.processRefusal) return std::nullopt;
  auto rest = *device.memoryUsed;
  for (const auto& group : workloads) rest -= group.bytes;
  // Shared buffers count for each process, and the figures are not from one instant.
  return std::max<std::int64_t>(rest, 0);
}

MemoryReport findHolders(const Machine& machine) {
  MemoryReport found;
  const auto fail = [&](std::string why) {
    found.gaps.push_back({Gap::Kind::Source, "some devices", std::move(why), true});
  };
  auto& devices = found.devices;
  auto gpus = readKfdMemory(machine);
  if (!gpus.empty() && !listsKfdProcesses(machine)) {
    constexpr const char* kRefusal = "KFD's list of processes cannot be read";
    const bool lacksTotal =
        std::ranges::any_of(gpus, [](const ProbedDevice& gpu) { return !gpu.memoryUsed; });
    found.gaps.push_back({Gap::Kind::Rights, "the holders", kRefusal, lacksTotal});
    for (auto& gpu : gpus) gpu.processRefusal = kRefusal;
  }
  const auto bus = readPciBus(machine);
  if (gpus.empty() && hasDeviceOf(bus, kAmdVendor))
    fail("KFD describes none of the AMD GPUs on the bus, so their memory is unknown");
  for (auto& gpu : gpus) devices.push_back(groupHolders(machine, DeviceKind::Gpu, std::move(gpu)));
  for (const auto& probe : allProbes()) {
    if (probe.use != Probe::Use::Memory || !hasDeviceOf(bus, probe.vendor)) continue;
    const auto& report = machine.report(probe);
    if (!report) {
      fail(fmt::format("{} {}", probe.title, kNotAsked));
      continue;
    }
    const auto kind = vendorWithId(probe.vendor).kind;
    if (!report->failure.empty()) fail(fmt::format("{} {}", probe.title, report->failure));
    if (report->lostDevices > 0)
      fail(fmt::format("{} cannot reach {}", probe.title, counted(report->lostDevices, nameOf(kind))));
    for (const auto& device : report->devices) {
      const auto name = describeDevice(kind, device.id.str());
      const bool isUnknown = device.memoryRefusal && device.processRefusal;
      for (const auto& [part, refusal] :
           {std::pair("memory", device.memoryRefusal), std::pair("processes", device.processRefusal)}) {
        if (refusal)
          found.gaps.push_back({Gap::Kind::Source, fmt::format("the {} of {}", part, name),
                                fmt::format("{} does not tell: {}", probe.title, *refusal), isUnknown});
      }
      devices.push_back(groupHolders(machine, kind, device));
    }
  }
  for (const auto& file : machine.unreadFiles())
    found.gaps.push_back({Gap::Kind::File, file.path, file.cause});
  std::sort(devices.begin(), devices.end(),
            [](const auto& a, const auto& b) { return a.device.id < b.device.id; });
  return found;
}

}  // namespace topo
