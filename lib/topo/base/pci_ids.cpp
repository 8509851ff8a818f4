#include "topo/base/pci_ids.hpp"

namespace topo {
namespace {

bool isAscend(const PciIds& ids) {
  const auto vendor = ids.vendor.value_or(0);
  const auto device = ids.device.value_or(0);
  if (vendor == kHuaweiVendor) return !ids.device || device >> 12U == 0xd;
  const bool partner = vendor == 0x20c6 || vendor == 0x203f || vendor == 0x20e9;
  return partner && (device == 0xd500 || device == 0xd802);
}

}  // namespace

DeviceKind PciIds::kind() const {
  if (!classCode) return DeviceKind::Other;
  const auto base = *classCode >> 16U;
  const auto subclass = *classCode >> 8U;
  if (base == 0x02 || subclass == 0x0c06) return DeviceKind::Nic;
  if (subclass == 0x0604) return DeviceKind::Switch;
  if (subclass == 0x1200 && isAscend(*this)) return DeviceKind::Npu;
  if (vendor == kAmdVendor) return base == 0x03 || subclass == 0x1200 ? DeviceKind::Gpu : DeviceKind::Other;
  if (vendor == kNvidiaVendor) return base == 0x03 ? DeviceKind::Gpu : DeviceKind::Other;
  // Trimmed captures and hand-written templates give a class alone.
  return !vendor && (base == 0x03 || subclass == 0x1200) ? DeviceKind::Gpu : DeviceKind::Other;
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
