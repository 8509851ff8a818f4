#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace topo {

inline constexpr std::uint32_t kAmdVendor = 0x1002;
inline constexpr std::uint32_t kNvidiaVendor = 0x10de;
inline constexpr std::uint32_t kBroadcomVendor = 0x1000;
inline constexpr std::uint32_t kMellanoxVendor = 0x15b3;
inline constexpr std::uint32_t kHuaweiVendor = 0x19e5;
inline constexpr std::uint32_t kPensandoVendor = 0x1dd8;
inline constexpr std::uint32_t kConnectX7 = 0x1021;  ///< a device of Mellanox's

inline constexpr std::uint32_t kGpuClass = 0x030200;
inline constexpr std::uint32_t kSwitchClass = 0x060400;
inline constexpr std::uint32_t kGpuSwitchClass = 0x068000;
inline constexpr std::uint32_t kLinkedCpuClass = 0x068001;  ///< the end of an NVLink on POWER

/// What a PCI function is to a job.
enum class DeviceKind : std::uint8_t { Gpu, Npu, Nic, Switch, Other };

constexpr bool isAccelerator(DeviceKind kind) {
  return kind == DeviceKind::Gpu || kind == DeviceKind::Npu;
}

/// `GPU`, `NIC`, `switch` and so on.
std::string_view nameOf(DeviceKind kind);
/// How every message names a device: `GPU 0000:21:00.0`.
std::string describeDevice(DeviceKind kind, std::string_view address);

/// The ids of a PCI function, each of which may be unknown.
struct PciIds {
  std::optional<std::uint32_t> classCode{};
  std::optional<std::uint32_t> vendor{};
  std::optional<std::uint32_t> device{};
  std::optional<std::uint32_t> subsystemVendor{};
  std::optional<std::uint32_t> subsystemDevice{};

  bool isDisplay() const { return classCode.value_or(0) >> 16U == 0x03; }
  bool hasDisplayOutput() const { return classCode == 0x030000U; }
  bool hasInfiniBandClass() const { return classCode.value_or(0) >> 8U == 0x0207; }
  bool hasAcceleratorClass() const { return classCode.value_or(0) >> 8U == 0x1200; }

  bool isConnectX8() const { return vendor == kMellanoxVendor && device == 0x1023U; }
  /// A GPU in the CPU's own package, as on the GB10. Its PCIe link carries no data, and shows as Gen1 x1.
  bool isIntegratedGpu() const { return vendor == kNvidiaVendor && device == 0x2e12U; }
  /// What WSL 2 shows in place of the host's GPUs.
  bool isParavirtualGpu() const { return vendor == 0x1414U && device == 0x008eU; }
  /// The second PCI function of a ConnectX-8, beside the GPU. Its class must do where its ids are unknown.
  bool isDataDirect() const {
    return classCode.value_or(0) >> 8U == 0x0801 && vendor.value_or(kMellanoxVendor) == kMellanoxVendor &&
           device.value_or(0x2100) == 0x2100;
  }
  /// Only a known vendor's display and accelerator functions are GPUs; a server's VGA chip is not.
  DeviceKind kind() const;

  friend auto operator<=>(const PciIds&, const PciIds&) = default;
};

/// A Broadcom switch shows as two levels of switches. If these two are such levels, the chip's PCIe
/// generation.
std::optional<int> generationOfSharedSwitch(const PciIds& upper, const PciIds& lower);

}  // namespace topo
