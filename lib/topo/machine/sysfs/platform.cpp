#include "topo/machine/sysfs/platform.hpp"

#include "topo/machine/sysfs/nameplates.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace topo {

std::optional<bool> isGuest(const Machine& machine) {
  if (contains(machine.ask(Topic::Processor).value_or(""), " hypervisor")) return true;
  const auto maker = machine.value("/sys/class/dmi/id/sys_vendor", Need::Detail);
  if (!maker) return std::nullopt;
  const auto product = machine.value(kHostModelFile, Need::Detail).value_or("");
  constexpr std::array kHypervisors{
      "QEMU",       "VMware", "Xen",           "innotek",       "Red Hat",      "OpenStack",       "Nutanix",
      "Amazon EC2", "Google", "Alibaba Cloud", "Tencent Cloud", "DigitalOcean", "Cloud Hypervisor"};
  const bool isByHypervisor =
      std::ranges::any_of(kHypervisors, [&](const char* name) { return maker->starts_with(name); });
  return (isByHypervisor && !contains(product, ".metal")) || contains(product, "Virtual") ||
         contains(product, "KVM");
}

Answer readKernelRelease(const Machine& machine) {
  return machine.value("/proc/sys/kernel/osrelease", Need::Detail);
}

Answer readBiosVersion(const Machine& machine) {
  return unlessEmpty(machine.value("/sys/class/dmi/id/bios_version", Need::Detail));
}

Answer readDriverVersion(const Machine& machine, const std::string& driver) {
  return unlessEmpty(machine.value("/sys/module/" + driver + "/version", Need::Detail));
}

std::optional<std::int64_t> readNumaMemory(const Machine& machine, std::int64_t numaNode) {
  const auto text =
      machine.value(fmt::format("/sys/devices/system/node/node{}/meminfo", numaNode), Need::Detail);
  const auto kibibytes = parseInteger<std::int64_t>(valueAfter(text.value_or(""), "MemTotal:"));
  return kibibytes >= 0 && kibibytes < INT64_MAX / 2048 ? std::optional(*kibibytes * 1024) : std::nullopt;
}

std::optional<bool> readNumaBalancing(const Machine& machine) {
  // The second bit only moves pages between tiers of memory.
  const auto mode = machine.number<unsigned>("/proc/sys/kernel/numa_balancing", Need::Detail);
  return mode ? std::optional((*mode & 1U) != 0) : std::nullopt;
}

std::optional<std::int64_t> readLockedMemoryLimit(const Machine& machine) {
  const auto limits = machine.value("/proc/self/limits", Need::Detail).value_or("");
  const auto limit = valueAfter(limits, "Max locked memory");
  return limit == "unlimited" ? -1 : parseInteger<std::int64_t>(limit);
}

}  // namespace topo
