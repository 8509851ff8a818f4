#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/cpu_set.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/pcie_link.hpp"
#include "topo/machine/availability.hpp"
#include "topo/machine/sysfs/iommu.hpp"
#include "topo/machine/sysfs/peer_memory.hpp"
#include "topo/machine/sysfs/port_role.hpp"

namespace topo {

/// In Linux's numbering, as `lscpu` shows it.
struct CpuModel {
  std::optional<std::string> arch{};
  std::optional<std::string> vendor{};
  std::optional<std::int64_t> family{};
  std::optional<std::int64_t> model{};

  friend auto operator<=>(const CpuModel&, const CpuModel&) = default;
};

/// A value that either side does not know is no difference.
template <class T>
bool differ(const std::optional<T>& was, const std::optional<T>& is) {
  return was && is && was != is;
}

inline bool differInModel(const CpuModel& was, const CpuModel& is) {
  return differ(was.arch, is.arch) || differ(was.vendor, is.vendor) || differ(was.family, is.family) ||
         differ(was.model, is.model);
}

/// One of the computers in a dump. A dump from an NVLink domain has several.
struct Host {
  std::optional<std::uint64_t> hash{};

  friend auto operator<=>(const Host&, const Host&) = default;
};

struct NumaNode {
  std::size_t host = 0;
  std::optional<std::int64_t> number{};  ///< nothing for the devices whose node the machine does not name
  std::optional<CpuSet> cpus{};
  CpuModel cpu{};

  friend auto operator<=>(const NumaNode&, const NumaNode&) = default;
};

struct Socket {
  std::int64_t number = 0;
  std::vector<CpuSet> cores{};   ///< each core's hardware threads
  std::vector<CpuSet> caches{};  ///< the threads that share each L3 cache; none if that is not known

  friend auto operator<=>(const Socket&, const Socket&) = default;
};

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

/// A GPU's registration with the manager of its NVLink fabric.
struct FabricState {
  enum class Stage : std::uint8_t { Unknown, NotStarted, InProgress, Complete };
  Stage stage = Stage::Unknown;
  std::optional<std::int32_t>
      status{};  ///< 0 for success; it means something only once the stage is complete
  std::optional<std::uint32_t> health{};  ///< NVML's mask

  /// The worst first.
  enum class Condition : std::uint8_t { Unregistered, Refused, Unwell, Sound };
  /// Nothing if the GPU has no fabric, or it is not known.
  std::optional<Condition> condition() const;
  /// What the mask says is wrong, in words.
  std::vector<std::string> ailments() const;

  friend auto operator<=>(const FabricState&, const FabricState&) = default;
};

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
  std::optional<int> linksUp{};       ///< or asleep
  std::optional<bool> supportsP2p{};  ///< with any other GPU of the node
  std::optional<bool> isBusy{};       ///< known only where a link that leads to it has trained low
  FabricState fabric{};
  std::optional<std::string> clique{};

  bool hasLinksDown() const { return linksUp && linksUp < linksPresent; }

  friend auto operator<=>(const Accelerator&, const Accelerator&) = default;
};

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
  std::optional<bool> hasDriver{};
  std::optional<std::string> driver{};
  std::optional<std::string> firmware{};
  std::optional<std::string> computeMode{};    ///< `CPX`, `MIG`
  std::optional<std::string> memoryMode{};     ///< `NPS4`
  std::optional<std::int64_t> memoryErrors{};  ///< these two count the uncorrected ones
  std::optional<std::int64_t> busErrors{};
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
  bool hasTrainedLow() const {
    return currentLink().generation < maximumLink.generation || currentLink().lanes < maximumLink.lanes;
  }
  /// Whether its links say anything of its state: MIG turns them off, and a driver may refuse to tell them.
  bool showsLinks() const {
    return accelerator && computeMode != "MIG" && availability != Availability::Unknown;
  }
  /// Whether a driver has said anything of it.
  bool isDescribed() const;
  bool isUnseenAccelerator() const { return computes() && !isDescribed(); }
  bool isHeldForOthers() const { return driver && holdsForOthers(*driver); }

  friend auto operator<=>(const Device&, const Device&) = default;
};

struct Port {
  std::optional<std::string> name{};
  std::optional<std::size_t> device{};  ///< none for USB, Hyper-V and software interfaces
  std::size_t numaNode = 0;
  std::optional<std::int64_t> number{};         ///< on its adapter, from 1; 0 for an interface without RDMA
  std::optional<std::int64_t> libraryNumber{};  ///< among the nets that a library sees
  std::optional<bool> isUp{};
  std::optional<std::int64_t> megabits{};
  std::optional<std::uint64_t> guid{};
  std::optional<bool> gpuDirect{};

  // What no topology file holds.
  std::optional<std::string> linkLayer{};
  std::optional<PortRole> shownRole{};  ///< where the machine shows one that its speed does not tell
  std::optional<bool> canBeOpened{};
  bool awaitsManager = false;        ///< its link is up, and no subnet manager has brought it into the fabric
  std::vector<Interface> members{};  ///< of a bond
  std::vector<std::string> saturatedCounters{};
  bool isOnRequestOnly = false;  ///< a software interface, or a port of such a virtual function
  bool wasJoined = false;  ///< a library listed it with another under one name, and `diff` has split them

  // Derived by Inventory::derive.
  std::size_t index = 0;
  std::string label{};  ///< its name, with the number if an adapter's ports share the name: `mlx4_0:2`
  PortRole role = PortRole::Jobs;

  bool isDown() const { return isUp == false; }
  bool servesJobs() const { return carriesJobs(role) && !isDown(); }
  bool isRdma() const { return number != 0; }

  friend auto operator<=>(const Port&, const Port&) = default;
};

/// A PCIe port that traffic crosses between an accelerator and a NIC or peer.
struct Bridge {
  /// Data Direct needs other ACS bits on each of its three ports.
  enum class Place : std::uint8_t { Switch, Root, DataDirectRoot, TowardsDataDirect, TowardsGpu };

  BusId id;
  std::optional<bool> redirects{};  ///< whether ACS sends that traffic through the CPU
  BusId accelerator{};
  BusId other{};
  Place place = Place::Switch;
  std::optional<std::uint16_t> control{};  ///< of ACS

  friend auto operator<=>(const Bridge&, const Bridge&) = default;
};

/// A PCI function that is none of the devices, such as a port of a switch or a host bridge.
struct OtherFunction {
  BusId id;
  std::optional<std::uint32_t> classCode{};
  PcieLink maximumLink{};
  std::optional<std::int64_t> numaNode{};  ///< as sysfs has it, where -1 is none

  friend auto operator<=>(const OtherFunction&, const OtherFunction&) = default;
};

/// A node as typed values. Whatever is optional may be unknown, and unknown is neither off nor absent.
struct Inventory {
  /// Whose terms its topology is written in.
  enum class Dialect : std::uint8_t { Nccl, Rccl };
  enum class Source : std::uint8_t { File, Machine };

  std::optional<std::string> name{};
  Dialect dialect = Dialect::Nccl;
  Source source = Source::File;
  std::vector<Host> hosts{};
  std::vector<NumaNode> numaNodes{};
  std::vector<Device> devices{};  ///< by NUMA node, each before those behind it
  std::vector<Port> ports{};

  // What no topology file holds.
  std::optional<std::vector<Socket>> sockets{};
  std::optional<std::vector<Bridge>> bridges{};
  std::vector<Port>
      otherPorts{};  ///< those that no library is offered, for their role or for want of a device node
  std::optional<PeerMemory> peerMemory{};
  std::optional<bool> isGuest{};
  std::optional<std::string> kernel{};
  std::optional<std::string> library{};  ///< the installed NCCL or RCCL, as `--for` takes it
  std::optional<std::string> libraryPath{};
  bool hidesDevices = false;  ///< this process may not use some of the accelerators, or of their partitions
  bool guessesLinks =
      false;  ///< its source gave one rate for each PCIe link, and not its generation and width
  std::vector<SourceFailure> failedSources{};
  std::vector<UnreadFile> unreadFiles{};
  std::vector<BusId> unknownAccelerators{};  ///< of vendors that topo does not know

  /// In bus order. They are known only of a machine that is listed with its virtual devices, and are not
  /// stored.
  std::optional<std::vector<OtherFunction>> otherFunctions{};

  /// Works out the derived fields from the others. Whoever makes or changes an inventory calls it last.
  void derive();

  /// Whether it is of a file that lists no more than a layout, and so says nothing of GPUs, and of ports at
  /// most their names.
  bool isTemplate() const;
  /// A library's own dump states `gdr` on its GPUs. So does a pinned file, but that has a name or unique ids,
  /// and neither a hash nor ports that are joined, as `mlx5_0+mlx5_1` is.
  bool isLibrarysDump() const;
  const NumaNode& nodeOf(const Device& device) const { return numaNodes[device.numaNode]; }
  const NumaNode& nodeOf(const Port& port) const { return numaNodes[port.numaNode]; }
  /// These two give null where there is none.
  const Device* parentOf(const Device& device) const {
    return device.parent ? &devices[*device.parent] : nullptr;
  }
  const Device* deviceOf(const Port& port) const { return port.device ? &devices[*port.device] : nullptr; }
  std::optional<BusId> busIdOf(const Port& port) const {
    return port.device ? devices[*port.device].id : std::nullopt;
  }
  /// Whether it is a later partition at the address of the first, as under NVIDIA's MLOPart.
  bool sharesAddress(const Device& device) const {
    return device.physical < device.index && devices[device.physical].id == device.id;
  }
  /// The device, and then all that lies behind it.
  std::span<const Device> branchOf(const Device& device) const {
    return std::span(devices).subspan(device.index, device.descendantCount + 1);
  }
  /// The first with that bus id; null if there is none, or no id.
  const Device* deviceAt(std::optional<BusId> id) const;
  /// The topmost switch above a device, or the device itself if it hangs off its CPU.
  const Device& topOf(const Device& device) const;
  std::vector<const Port*> portsOf(const Device& device) const;
  /// The partitions of a physical GPU, in the order of their numbers; none if it is whole.
  std::vector<const Device*> partitionsOf(const Device& device) const;
  /// The devices of one kind, by host and then by number or, for those without, by bus id.
  std::vector<const Device*> inOrder(DeviceKind kind) const;
  /// The GPUs and then the NPUs, each in that order.
  std::vector<const Device*> accelerators() const;

  /// The GPUs, NPUs and NICs in bus order, one for each address.
  std::vector<const Device*> endpoints() const;
  /// The function through which a ConnectX-8 reaches this GPU without the CPU; null if there is none.
  const Device* dataDirectPathOf(const Device& gpu) const;
  /// Whether it no longer answers, or is a partition of a GPU that does not.
  bool isLost(const Device& device) const {
    return device.availability == Availability::Lost ||
           (device.isPartition() && devices[device.physical].availability == Availability::Lost);
  }
  bool hasDataDirect() const;
  bool hidesNics() const;
  /// Whether jobs may have devices that this process is not shown, so that no plan of it tells a cost.
  bool isPartlyHidden() const { return hidesDevices || hidesNics(); }
  /// NVIDIA's driver names a mode only for MIG, so a machine's other GPUs of that vendor are known not to be
  /// in it.
  std::optional<std::string> computeModeOf(const Device& device) const;
  /// Whether it is an accelerator, or a NIC that a job may use now.
  bool servesJobs(const Device& device) const;
  /// The same, whatever state its ports are in.
  bool isMeantForJobs(const Device& device) const;

  friend auto operator<=>(const Inventory&, const Inventory&) = default;
};

/// The `state` of a `pci` in a topology file; empty for what no file states.
constexpr std::string_view stateOf(Availability availability) {
  return availability == Availability::Hidden   ? "hidden"
         : availability == Availability::Bonded ? "bonded"
                                                : "";
}

// A topology file tells its dialect by its version.
constexpr int fileVersionOf(Inventory::Dialect dialect) {
  return dialect == Inventory::Dialect::Rccl ? 2 : 1;
}
constexpr std::string_view libraryOf(Inventory::Dialect dialect) {
  return dialect == Inventory::Dialect::Rccl ? "rccl" : "nccl";
}
constexpr Inventory::Dialect dialectOfFileVersion(double version) {
  return version == 2 ? Inventory::Dialect::Rccl : Inventory::Dialect::Nccl;
}

}  // namespace topo
