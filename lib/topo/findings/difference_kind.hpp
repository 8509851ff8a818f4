#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace topo {

enum class DifferenceKind : std::uint8_t {
  Missing,
  Added,
  Moved,
  Driver,
  LinkSpeed,
  LinkWidth,
  CurrentSpeed,
  CurrentWidth,
  GpuLinks,
  GpuModel,
  NicSpeed,
  NicState,
  NicName,
  NicModel,
  Gdr,
  Numa,
  Affinity,
  CpuModel,
  Order,
  Firmware,
  Mode,
  LinkLayer,
  LinkRate,
  Acs,
  Iommu,
  Bond,
  Visibility,
  BusIds,
  Replaced,
  Lost,
  LinksUp,
  Fabric,
  NvlinkDomain,
  P2p,
  PortAccess,
  MemoryErrors,
  BusErrors,
  PortErrors,
  Kernel,
  Library,
  Cores,
  Guest,
  DriverName,
  OtherPorts,
  UnknownAccelerators,
  Recovery,
  BlockErrors,
  Wear,
  DriverVersion,
  Bios,
  NumaMemory,
  GpuMemory,
  NumaBalancing,
  LockedMemory,
  ImexChannel,
  Kfd,
  Mtu,
  RoutableGid,
  GidIndex
};

/// How a plain value is compared and spoken of. A field of the inventory that names such a kind needs no code
/// of its own.
struct Measure {
  enum class Unit : std::uint8_t { None, Bytes, OnOff, Presence };
  enum class Better : std::uint8_t { Neither, More, Newer };

  std::string_view noun{};
  Unit unit = Unit::None;
  Better better = Better::Neither;
  double tolerance = 0;  ///< the share by which sound hosts differ
};

struct KindInfo {
  std::string_view name;  ///< stable: scripts and `--ignore` depend on it
  std::string_view meaning;
  bool changesPaths = false;  ///< from a GPU to the network
  bool isGathered = false;    ///< the devices that have the same values are one difference
  Measure measure{};
};

/// In the order of the enumeration.
std::span<const KindInfo> allDifferenceKinds();
const KindInfo& infoOf(DifferenceKind kind);
std::optional<DifferenceKind> findDifferenceKind(std::string_view name);
/// The stable name.
std::string_view nameOf(DifferenceKind kind);

/// An unknown name is an Error that lists the known ones.
DifferenceKind differenceKindNamed(std::string_view name);

/// Whether a difference of this kind can change the path from a GPU to the network.
bool changesPaths(DifferenceKind kind);

}  // namespace topo
