#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "topo/base/cpu_set.hpp"
#include "topo/inventory/device.hpp"
#include "topo/inventory/port.hpp"
#include "topo/machine/sysfs/device_files.hpp"
#include "topo/machine/sysfs/peer_memory.hpp"

namespace topo {

/// In Linux's numbering, as `lscpu` shows it.
struct CpuModel {
  std::optional<std::string> arch{};
  std::optional<std::string> vendor{};
  std::optional<std::int64_t> family{};
  std::optional<std::int64_t> model{};

  friend auto operator<=>(const CpuModel&, const CpuModel&) = default;
};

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
  std::optional<std::int64_t>
      memory{};  ///< bytes, rounded to GiB, since the kernel keeps back a little more or less at each boot

  friend auto operator<=>(const NumaNode&, const NumaNode&) = default;
};

void visitFields(auto& visit, Is<NumaNode> auto&... node) {
  visit(fileField("numa"), node.number...);
  visit(fileField("cpus").compared(), node.cpus...);
  visit(fileField("arch").compared(), node.cpu.arch...);
  visit(fileField("vendor").compared(), node.cpu.vendor...);
  visit(fileField("family").compared(), node.cpu.family...);
  visit(fileField("model").compared(), node.cpu.model...);
  visit(machineField("memory_bytes").comparedAs(DifferenceKind::NumaMemory), node.memory...);
}

struct Socket {
  std::int64_t number = 0;
  std::vector<CpuSet> cores{};   ///< each core's hardware threads
  std::vector<CpuSet> caches{};  ///< the threads that share each L3 cache; none if that is not known

  friend auto operator<=>(const Socket&, const Socket&) = default;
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

void visitFields(auto& visit, Is<Bridge> auto&... bridge) {
  visit(machineField("busid"), bridge.id...);
  visit(machineField("acs_redirects"), bridge.redirects...);
  visit(machineField("from"), bridge.accelerator...);
  visit(machineField("to"), bridge.other...);
  visit(machineField("place"), bridge.place...);
  visit(machineField("acs_control").hex(2), bridge.control...);
}

void visitFields(auto& visit, Is<SourceFailure> auto&... failure) {
  visit(machineField("kind"), failure.kind...);
  visit(machineField("source").open(), failure.source...);
  visit(machineField("cause").as(Field::Secrecy::Failure), failure.cause...);
}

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
  std::optional<std::string> model{};
  std::optional<std::string> serial{};
  std::optional<std::string> bios{};
  std::optional<bool> balancesNuma{};
  std::optional<std::int64_t>
      lockedMemory{};  ///< bytes that the process which read it could lock; -1 for any number
  std::optional<bool> hasImexChannel{};            ///< known only where NVLink leads out of the host
  std::optional<bool> hasKfd{};                    ///< known only where AMD's driver offers GPUs
  Confinement confinement = Confinement::Unknown;  ///< of the process that read it
  std::optional<std::string> library{};            ///< the installed NCCL or RCCL, as `--for` takes it
  std::optional<std::string> libraryPath{};
  bool hidesDevices = false;  ///< this process may not use some of the accelerators, or of their partitions
  bool hidesCpus = false;     ///< its sockets list only the cores that a job or container was given
  bool hidesBus = false;      ///< its PCI bus would show no GPU even if there were some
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

/// Those of the node's own values that have no shape of their own.
void visitFields(auto& visit, Is<Inventory> auto&... node) {
  visit(machineField("guest").compared(), node.isGuest...);
  visit(machineField("kernel").compared().open(), node.kernel...);
  visit(machineField("model").as(Field::Secrecy::Label), node.model...);
  visit(machineField("serial").identifying().as(Field::Secrecy::Label), node.serial...);
  visit(machineField("bios").comparedAs(DifferenceKind::Bios).open(), node.bios...);
  visit(machineField("numa_balancing").comparedAs(DifferenceKind::NumaBalancing), node.balancesNuma...);
  visit(machineField("locked_memory_bytes").comparedAs(DifferenceKind::LockedMemory), node.lockedMemory...);
  visit(machineField("imex_channel").comparedAs(DifferenceKind::ImexChannel), node.hasImexChannel...);
  visit(machineField("kfd").comparedAs(DifferenceKind::Kfd), node.hasKfd...);
  visit(machineField("confinement"), node.confinement...);
  visit(machineField("installed_library").compared().open(), node.library...);
  visit(machineField("installed_library_path").as(Field::Secrecy::Path), node.libraryPath...);
  visit(machineField("hides_devices"), node.hidesDevices...);
  visit(machineField("hides_cpus"), node.hidesCpus...);
  visit(machineField("hides_bus"), node.hidesBus...);
  visit(machineField("guesses_links"), node.guessesLinks...);
  visit(machineField("failed_sources"), node.failedSources...);
  visit(machineField("unread_files"), node.unreadFiles...);
}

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
