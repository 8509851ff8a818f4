#include "topo/base/vendor.hpp"

#include <algorithm>
#include <array>

namespace topo {
namespace {

bool isNvidiaGpu(const PciIds& ids) {
  return ids.vendor == kNvidiaVendor && ids.isDisplay();
}

bool isAmdGpu(const PciIds& ids) {
  return ids.vendor == kAmdVendor && (ids.isDisplay() || ids.hasAcceleratorClass());
}

bool isAscendNpu(const PciIds& ids) {
  if (!ids.hasAcceleratorClass()) return false;
  const auto vendor = ids.vendor.value_or(0);
  const auto device = ids.device.value_or(0);
  if (vendor == kHuaweiVendor) return !ids.device || device >> 12U == 0xd;
  const bool isPartner = vendor == 0x20c6 || vendor == 0x203f || vendor == 0x20e9;
  return isPartner && (device == 0xd500 || device == 0xd802);
}

constexpr auto kVendors = std::to_array<Vendor>({
    {kNvidiaVendor, DeviceKind::Gpu, isNvidiaGpu, "nvidia",
     "/sys/kernel/mm/memory_peers/nv_mem /sys/kernel/mm/memory_peers/nv_mem_nc", "",
     "/sys/module/nvidia_peermem/version"},
    {kAmdVendor, DeviceKind::Gpu, isAmdGpu, "",
     "/sys/kernel/mm/memory_peers/amdkfd/version /sys/kernel/memory_peers/amdkfd/version "
     "/sys/memory_peers/amdkfd/version",
     "ib_register_peer_memory_client"},
    {kHuaweiVendor, DeviceKind::Npu, isAscendNpu, "davinci"},
});

}  // namespace

const Vendor& vendorWithId(std::uint32_t id) {
  return *std::ranges::find(kVendors, id, &Vendor::id);
}

const Vendor* vendorOf(const PciIds& ids) {
  for (const auto& vendor : kVendors) {
    if (vendor.makes(ids)) return &vendor;
  }
  return nullptr;
}

}  // namespace topo
