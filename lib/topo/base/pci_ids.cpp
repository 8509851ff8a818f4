#include "topo/base/pci_ids.hpp"

#include <fmt/format.h>

#include "topo/base/vendor.hpp"

namespace topo {

std::string_view nameOf(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::Gpu: return "GPU";
    case DeviceKind::Npu: return "NPU";
    case DeviceKind::Nic: return "NIC";
    case DeviceKind::Switch: return "switch";
    case DeviceKind::Other: break;
  }
  return "device";
}

std::string describeDevice(DeviceKind kind, std::string_view address) {
  constexpr std::size_t kLongestAddress = 64;
  return address.empty() ? fmt::format("this {}", nameOf(kind))
                         : fmt::format("{} {}", nameOf(kind), address.substr(0, kLongestAddress));
}

DeviceKind PciIds::kind() const {
  if (!classCode) return DeviceKind::Other;
  const auto subclass = *classCode >> 8U;
  if (*classCode >> 16U == 0x02 || subclass == 0x0c06) return DeviceKind::Nic;
  if (subclass == 0x0604) return DeviceKind::Switch;
  if (const auto* maker = vendorOf(*this)) return maker->kind;
  // Trimmed captures and hand-written templates give a class alone.
  return !vendor && (isDisplay() || hasAcceleratorClass()) ? DeviceKind::Gpu : DeviceKind::Other;
}

std::optional<int> generationOfSharedSwitch(const PciIds& upper, const PciIds& lower) {
  // The first digit of the subsystem's device id tells the level.
  const auto isLevel = [](const PciIds& ids, std::uint32_t device, std::uint32_t level) {
    return ids.vendor == kBroadcomVendor && ids.subsystemVendor == kBroadcomVendor && ids.device == device &&
           ids.subsystemDevice.value_or(0) >> 12U == level;
  };
  if (isLevel(upper, 0xc010, 0xa) && isLevel(lower, 0xc010, 0xa)) return 4;
  return isLevel(upper, 0xc030, 0) && isLevel(lower, 0xc030, 1) ? std::optional(5) : std::nullopt;
}

}  // namespace topo
