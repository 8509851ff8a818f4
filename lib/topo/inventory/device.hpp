#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/inventory/field.hpp"
#include "topo/machine/availability.hpp"
#include "topo/machine/sysfs/iommu.hpp"
#include "topo/machine/sysfs/wear.hpp"

namespace topo {

enum class LinkTechnology : std::uint8_t { Nvlink, Xgmi, C2c, Hccs };
enum class FarEnd : std::uint8_t { Peer, Switch, Cpu };

/// The links from an accelerator to one peer, switch or CPU.
struct PeerLink {
  LinkTechnology technology = LinkTechnology::Nvlink;
  FarEnd end = FarEnd::Peer;
  std::optional<BusId> target{};
  std::int64_t count = 1;
  std::optional<std::int64_t> megabytes{};  ///< per second, of each C2C or XGMI link
  std::optional<std::string> variety{};     ///< of an HCCS link that is not a plain one
  // A file may state what no machine does, and the library builds its graph by that.
  std::optional<std::string> oddTarget{};   ///< as it was written, if it is no bus id
  std::optional<std::uint32_t> oddClass{};  ///< of a peer, if it is no accelerator's
  std::optional<std::size_t> peer{};        ///< derived: the target among the devices

  friend auto operator<=>(const PeerLink&, const PeerLink&) = default;
};

void visitFields(auto& visit, Is<PeerLink> auto&... link) {
  visit(fileField("type"), link.technology...);
  visit(fileField("to"), link.end...);
  visit(fileField("target"), link.target...);
  visit(fileField("count"), link.count...);
  const auto technology = firstOf(link...).technology;
  if (technology == LinkTechnology::C2c || technology == LinkTechnology::Xgmi)
    visit(fileField("megabytes"), link.megabytes...);
  if (technology == LinkTechnology::Hccs) visit(fileField("variety"), link.variety...);
  visit(fileField("odd_target").rare(), link.oddTarget...);
  visit(fileField("odd_class").rare().hex(6), link.oddClass...);
}

/// A GPU's registration with the manager of its NVLink fabric.
struct FabricState {
  enum class Stage : std::uint8_t { Unknown, NotStarted, InProgress, Complete };
  Stage stage = Stage::Unknown;
  std::optional<std::int32_t>
      status{};  ///< 0 for success; it means something only once the stage is complete
  std::optional<std::uint32_t> health{};  ///< NVML's mask

  /// The worst first.
  enum class Condition : std::uint8_t { Unregistered, Refused, Misconfigured, Unwell, Sound };
  /// Nothing if the GPU has no fabric, or it is not known.
  std::optional<Condition> condition() const;
  /// What the mask says is wrong, in words.
  std::vector<std::string> ailments() const;
  /// The same for a fault in its configuration, which keeps the GPU out of the fabric.
  std::optional<std::string_view> misconfiguration() const;

  friend auto operator<=>(const FabricState&, const FabricState&) = default;
};

/// What a driver asks for before a GPU can be used again.
enum class Recovery : std::uint8_t {
  Unknown,
  None,
  Reset,
  Reboot,
  DrainP2p,
  DrainAndReset,
  RecoverImex,
  Other
};

constexpr bool isAskedFor(Recovery recovery) {
  return recovery > Recovery::None;
}

/// What a driver says of a GPU, a partition of one, or an NPU.
struct Accelerator {
  std::optional<std::int64_t> statedNumber{};
  std::optional<std::int64_t> rank{};
  std::optional<std::int64_t> partition{};  ///< where partitions share one address, as under NVIDIA's MLOPart
  std::optional<std::string> architecture{};  ///< `gfx942`, `Ascend910B3`
  std::optional<std::int64_t> capability{};   ///< 10 x major + minor
  std::optional<std::int64_t> computeUnits{};
  std::optional<std::int64_t> features{};  ///< HIP's bits
  std::optional<std::int64_t> aiCores{};
  std::optional<std::int64_t> vectorCores{};
  std::optional<std::string> simulatedAs{};
  std::optional<std::string> uniqueId{};
  std::optional<bool> gpuDirect{};
  std::optional<std::int64_t> renderNode{};   ///< 128 for /dev/dri/renderD128
  std::optional<std::int64_t> deviceMinor{};  ///< 3 for /dev/nvidia3
  std::optional<std::int64_t>
      runtimeOrder{};  ///< its place among the GPUs that ROCm offers, which need not be in bus order
  std::vector<PeerLink> links{};

  // What no topology file holds.
  std::optional<int> linksPresent{};
  std::optional<int> linksUp{};  ///< or asleep
  std::optional<int> c2cLinksPresent{};
  std::optional<int> c2cLinksUp{};
  Recovery recovery = Recovery::Unknown;
  std::optional<std::string>
      unknownMetrics{};               ///< the format of amdgpu's `gpu_metrics`, if it is newer than topo
  std::optional<bool> supportsP2p{};  ///< with any other GPU of the node
  std::optional<bool> isBusy{};       ///< known only where a link that leads to it has trained low
  FabricState fabric{};
  std::optional<std::string> clique{};

  bool hasC2cLinksDown() const { return c2cLinksUp && c2cLinksUp < c2cLinksPresent; }

  friend auto operator<=>(const Accelerator&, const Accelerator&) = default;
};

void visitFields(auto& visit, Is<Accelerator> auto&... gpu) {
  visit(fileField("dev"), gpu.statedNumber...);
  visit(fileField("rank"), gpu.rank...);
  visit(fileField("mlopart"), gpu.partition...);
  visit(fileField("architecture").compared(), gpu.architecture...);
  visit(fileField("capability").compared(), gpu.capability...);
  visit(fileField("compute_units").compared(), gpu.computeUnits...);
  visit(fileField("hip_features"), gpu.features...);
  visit(fileField("ai_cores").compared(), gpu.aiCores...);
  visit(fileField("vector_cores").compared(), gpu.vectorCores...);
  visit(fileField("simulated_as"), gpu.simulatedAs...);
  visit(fileField("unique_id").identifying(), gpu.uniqueId...);
  visit(fileField("gpudirect").compared(), gpu.gpuDirect...);
  visit(machineField("render_node"), gpu.renderNode...);
  visit(machineField("device_minor").as(Field::Sharing::Own), gpu.deviceMinor...);
  visit(machineField("runtime_order"), gpu.runtimeOrder...);
  visit(machineField("links_present"), gpu.linksPresent...);
  visit(machineField("links_up"), gpu.linksUp...);
  visit(machineField("c2c_links_present"), gpu.c2cLinksPresent...);
  visit(machineField("c2c_links_up"), gpu.c2cLinksUp...);
  visit(machineField("recovery"), gpu.recovery...);
  visit(machineField("unknown_metrics_format").rare(), gpu.unknownMetrics...);
  visit(machineField("p2p").compared(), gpu.supportsP2p...);
  visit(machineField("busy"), gpu.isBusy...);
  visit(machineField("fabric_state"), gpu.fabric.stage...);
  visit(machineField("fabric_status"), gpu.fabric.status...);
  visit(machineField("fabric_health").hex(1), gpu.fabric.health...);
  visit(machineField("clique").compared().as(Field::Sharing::Joint), gpu.clique...);
}

void visitFields(auto& visit, Is<BlockErrors> auto&... block) {
  visit(machineField("block").open(), block.name...);
  visit(machineField("corrected").as(Field::Sharing::Own), block.corrected...);
  visit(machineField("uncorrected").as(Field::Sharing::FaultCount), block.uncorrected...);
  visit(machineField("deferred").as(Field::Sharing::FaultCount), block.deferred...);
}

/// A PCI function, a switch, or a partition of a GPU.
struct Device {
  DeviceKind kind = DeviceKind::Other;
  std::string address{};  ///< as it was written, which for an invented switch may be no bus id
  PciIds ids{};
  std::size_t numaNode = 0;  ///< among the inventory's
  std::optional<std::size_t> parent{};
  PcieLink maximumLink{};  ///< the best that both ends can do
  PcieLink trainedLink{};  ///< a file states it only where it is below the maximum
  std::optional<Accelerator> accelerator{};

  // What no topology file holds.
  std::optional<std::string> model{};
  std::optional<std::string> serial{};
  std::optional<std::string> slot{};  ///< as the firmware names it
  std::optional<bool> hasDriver{};
  std::optional<std::string> driver{};
  std::optional<std::string> driverVersion{};
  std::optional<std::string> firmware{};
  std::optional<std::int64_t> memory{};        ///< bytes
  std::optional<std::string> computeMode{};    ///< `CPX`, `MIG`
  std::optional<std::string> memoryMode{};     ///< `NPS4`
  std::optional<std::int64_t> memoryErrors{};  ///< these two count the uncorrected ones
  std::optional<std::int64_t> busErrors{};
  std::optional<std::int64_t> correctedMemoryErrors{};
  std::optional<std::int64_t> correctedBusErrors{};
  std::vector<BlockErrors> blockErrors{};
  std::optional<std::int64_t> badPages{};
  std::optional<std::int64_t> badPagesInUse{};  ///< the driver has failed to retire them
  IommuMode iommu = IommuMode::Unknown;
  Availability availability = Availability::Usual;  ///< a file states Hidden and Bonded
  bool isAsleep = false;                            ///< so the present state of its link was not read
  bool isOnRequestOnly = false;                     ///< a virtual function beside its parent
  bool isNumaNodeInferred = false;                  ///< sysfs names none, which is all that a library sees

  // Derived by Inventory::derive.
  std::size_t index = 0;
  std::size_t descendantCount = 0;  ///< they follow it
  bool leadsToAccelerator = false;  ///< it is one, or one lies behind it
  std::size_t host = 0;
  std::optional<BusId> id{};
  std::size_t physical = 0;              ///< the first function or partition of the same physical device
  std::size_t functionCount = 1;         ///< of that physical device
  std::optional<std::int64_t> number{};  ///< of a GPU or NPU that is not hidden, within its host
  std::vector<std::size_t> ports{};
  std::vector<std::size_t> otherPorts{};

  bool computes() const { return isAccelerator(kind); }
  /// Whether it stands for its physical device, as its first function or partition does.
  bool isPhysical() const { return physical == index; }
  bool isPartition() const { return computes() && functionCount > 1; }
  /// Whether `other` is this device or lies behind it.
  bool contains(const Device& other) const {
    return other.index >= index && other.index <= index + descendantCount;
  }
  /// The link as it runs now; the maximum where nothing lower is known.
  PcieLink currentLink() const;
  /// The maximum. Where a guest does not see the other end, it has the lanes that are in use.
  PcieLink bestLink() const;
  bool hasTrainedLow() const {
    return currentLink().generation < maximumLink.generation || currentLink().lanes < maximumLink.lanes;
  }
  /// Whether its links say anything of its state: MIG turns them off, and a driver may refuse to tell them.
  bool showsLinks() const {
    return accelerator && computeMode != "MIG" && availability != Availability::Unknown;
  }
  /// How many of the links that its driver knows should be up. Some models are wired with fewer.
  std::optional<int> linksDue() const;
  bool hasLinksDown() const {
    return accelerator && accelerator->linksUp && accelerator->linksUp < linksDue();
  }
  /// Whether a driver has said anything of it.
  bool isDescribed() const;
  bool isUnseenAccelerator() const { return computes() && !isDescribed(); }
  bool isHeldForOthers() const { return driver && holdsForOthers(*driver); }

  friend auto operator<=>(const Device&, const Device&) = default;
};

void visitFields(auto& visit, Is<Device> auto&... device) {
  visit(machineField("model").open(), device.model...);
  visit(fileField("class").hex(6), device.ids.classCode...);
  visit(fileField("vendor").hex(4).compared(), device.ids.vendor...);
  visit(fileField("device").hex(4).compared(), device.ids.device...);
  visit(fileField("subsystem_vendor").hex(4), device.ids.subsystemVendor...);
  visit(fileField("subsystem_device").hex(4), device.ids.subsystemDevice...);
  visit(fileField("link_generation").compared(), device.maximumLink.generation...);
  visit(fileField("link_lanes").compared(), device.maximumLink.lanes...);
  visit(machineField("current_link_generation"), device.trainedLink.generation...);
  visit(machineField("current_link_lanes"), device.trainedLink.lanes...);
  visit(machineField("asleep"), device.isAsleep...);
  visit(machineField("bus_errors").compared().as(Field::Sharing::FaultCount), device.busErrors...);
  visit(machineField("corrected_bus_errors").counting("corrected PCIe error", 1000),
        device.correctedBusErrors...);
  if (firstOf(device...).kind == DeviceKind::Switch) return;
  visit(machineField("serial").identifying().as(Field::Secrecy::Label), device.serial...);
  visit(machineField("slot").as(Field::Secrecy::Label), device.slot...);
  visit(machineField("availability"), device.availability...);
  visit(machineField("has_driver"), device.hasDriver...);
  visit(machineField("driver").compared().open(), device.driver...);
  visit(machineField("driver_version").comparedAs(DifferenceKind::DriverVersion).open(),
        device.driverVersion...);
  visit(machineField("firmware").compared().open(), device.firmware...);
  if (!firstOf(device...).computes()) return;
  visit(machineField("iommu"), device.iommu...);
  visit(machineField("compute_mode").compared().open(), device.computeMode...);
  visit(machineField("memory_mode").compared().open(), device.memoryMode...);
  visit(machineField("memory_bytes").comparedAs(DifferenceKind::GpuMemory), device.memory...);
  visit(machineField("memory_errors").compared().as(Field::Sharing::FaultCount), device.memoryErrors...);
  visit(machineField("corrected_memory_errors").counting("corrected memory error", 1000),
        device.correctedMemoryErrors...);
  visit(machineField("bad_pages").rare().counting("bad page", 64), device.badPages...);
  visit(machineField("bad_pages_in_use").rare().as(Field::Sharing::FaultCount), device.badPagesInUse...);
  visit(machineField("errors_by_block"), device.blockErrors...);
}

}  // namespace topo
