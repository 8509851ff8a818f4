#include "topo/machine/sysfs/platform.hpp"

#include <algorithm>
#include <array>

namespace topo {

std::optional<bool> isGuest(const Machine& machine) {
  if (contains(machine.ask(Topic::Processor).value_or(""), " hypervisor")) return true;
  const auto maker = machine.value("/sys/class/dmi/id/sys_vendor", Need::Detail);
  if (!maker) return std::nullopt;
  const auto product = machine.value("/sys/class/dmi/id/product_name", Need::Detail).value_or("");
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

}  // namespace topo
