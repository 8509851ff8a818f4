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

}  // namespace topo
