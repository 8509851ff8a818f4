#include "topo/machine/sysfs/processors.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>

namespace topo {

CpuIdentity readCpuIdentity(const Machine& machine) {
  CpuIdentity identity;
  const auto description = machine.ask(Topic::Processor).value_or("");
  for (const auto line : split(description, "\r\n")) {
    const auto colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const auto name = trimmed(line.substr(0, colon));
    // Only one space is the separator's: Zhaoxin pads its name with more, and the libraries match them.
    const auto value = line.substr(std::min(colon + 2, line.size()));
    if (name == "vendor_id") {
      identity.arch = "x86_64";
      identity.vendor = value;
    } else if (name == "cpu family") {
      if (const auto family = parseInteger<std::uint16_t>(trimmed(value))) identity.family = *family;
    } else if (name == "model") {
      identity.model = parseInteger(trimmed(value));
    } else if (name == "CPU implementer" || name == "CPU architecture") {
      return {"arm64", "", {}, {}};
    } else if (name == "cpu" && value.starts_with("POWER")) {
      return {"ppc64", "", {}, {}};
    }
  }
  return identity.arch.empty() ? CpuIdentity{} : identity;
}

std::vector<KernelNumaNode> readNumaNodes(const Machine& machine) {
  constexpr const char* kNodes = "/sys/devices/system/node";
  std::vector<KernelNumaNode> nodes;
  for (const auto& name : machine.list(kNodes)) {
    const auto id = name.starts_with("node") ? parseInteger(std::string_view(name).substr(4)) : std::nullopt;
    if (!id) continue;
    const auto directory = fmt::format("{}/{}/", kNodes, name);
    auto mask = machine.value(directory + "cpumap").value_or("");
    auto cpus = CpuSet::fromMask(mask);
    if (mask.empty() || !cpus) {
      cpus = CpuSet::fromList(machine.value(directory + "cpulist").value_or("")).value_or(CpuSet());
      mask = cpus->empty() ? "" : cpus->mask();
    }
    nodes.push_back({*id, *cpus, mask});
  }
  return nodes;
}

std::map<int, std::vector<CpuSet>> readSockets(const Machine& machine,
                                               const std::vector<KernelNumaNode>& nodes) {
  std::set<unsigned> unplaced;
  for (const auto& node : nodes) {
    for (const auto cpu : node.cpus.members()) unplaced.insert(cpu);
  }
  std::map<int, std::vector<CpuSet>> sockets;
  while (!unplaced.empty()) {
    const auto directory =
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/", unplaced.extract(unplaced.begin()).value());
    const auto socket = machine.number(directory + "physical_package_id");
    const auto threads = CpuSet::fromList(machine.value(directory + "thread_siblings_list").value_or(""));
    if (!socket || !threads || threads->empty()) return {};
    for (const auto sibling : threads->members()) unplaced.erase(sibling);
    sockets[*socket].push_back(*threads);
  }
  return sockets;
}

std::vector<CpuSet> readCaches(const Machine& machine, const std::vector<CpuSet>& cores) {
  std::vector<CpuSet> caches;
  for (const auto& core : cores) {
    if (std::ranges::any_of(caches, [&](const CpuSet& cache) { return cache.includes(core); })) continue;
    const auto directory = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/", core.members().front());
    if (machine.number(directory + "level", Need::Detail) != 3) return {};
    const auto threads =
        CpuSet::fromMask(machine.value(directory + "shared_cpu_map", Need::Detail).value_or(""));
    const auto listed =
        threads && !threads->empty()
            ? threads
            : CpuSet::fromList(machine.value(directory + "shared_cpu_list", Need::Detail).value_or(""));
    if (!listed || !listed->includes(core)) return {};
    caches.push_back(*listed);
  }
  return caches;
}

}  // namespace topo
