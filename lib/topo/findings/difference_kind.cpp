#include "topo/findings/difference_kind.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "topo/base/error.hpp"

namespace topo {
namespace {

using Unit = Measure::Unit;
using Better = Measure::Better;

// clang-format off
constexpr auto kKinds = std::to_array<KindInfo>({
  {"missing", "A device, port or switch of the reference is not there. A switch is one difference with all behind it.", true},
  {"added", "The host has a device, port or switch that the reference lacks.", true},
  {"moved", "A device is at another address, or behind another switch.", true},
  {"driver", "A device is on the bus on both hosts, but a driver describes it on only one.", true},
  {"link-speed", "The best speed that both ends of a PCIe link can do is another.", true},
  {"link-width", "The best width that both ends of a PCIe link can do is another.", true},
  {"current-speed", "A PCIe link has trained at another speed. For a GPU that may be idle this is a note."},
  {"current-width", "A PCIe link has trained at another width."},
  {"gpu-links", "A GPU or NPU has another number of NVLink, XGMI, C2C or HCCS links."},
  {"gpu-model", "A GPU or NPU is of another model."},
  {"nic-speed", "A port runs at another speed.", true},
  {"nic-state", "A port is down on one host and up on the other.", true},
  {"nic-name", "A port has another name. Names that are made from an address, such as `enx...`, never differ."},
  {"nic-model", "A NIC is of another model."},
  {"gdr", "GPUDirect RDMA is on for one host and off for the other, or only one shows a peer-memory module."},
  {"numa", "The host has other NUMA nodes, or a device is on another.", true},
  {"affinity", "A NUMA node has other CPUs."},
  {"cpu-model", "The CPU is of another model."},
  {"order", "Siblings are in another order, which can change the library's rings. This is a note."},
  {"firmware", "A GPU or NIC has other firmware. Only machines and inventories show it.", false, true},
  {"mode", "A GPU has another compute or memory partition mode. Only machines and inventories show it.", false, true},
  {"link-layer", "A port is InfiniBand on one host and Ethernet on the other. Only machines and inventories show it.", false, true},
  {"link-rate", "A GPU's slowest XGMI or C2C link has another rate.", false, true},
  {"acs", "ACS is set otherwise on a bridge between a GPU and its NIC or peer. Only what root has read shows it.", false, true},
  {"iommu", "The IOMMU treats a GPU otherwise. Only machines and inventories show it.", false, true},
  {"bond", "A NIC is in a bond on only one host, or another number of its members is up."},
  {"visibility", "A device could be seen on only one host, as when a container or a job was not given it.", true, true},
  {"busids", "The layout is the same, but the bus ids are others, so one template cannot serve both hosts. This is a note."},
  {"replaced", "A GPU or NIC has another unique id than it had on the same host in the baseline."},
  {"lost", "A device no longer answers on the bus on one of the hosts."},
  {"links-up", "Another number of a GPU's NVLinks or XGMI links is down."},
  {"fabric", "A GPU is registered with its fabric manager on only one host, or its fabric is unwell on one.", false, true},
  {"nvlink-domain", "A GPU is in another NVLink domain than it was on the same host, or than the host's other GPUs. Between two hosts that are given as a pair, another domain is a note.", false, true},
  {"p2p", "A GPU has peer-to-peer support on only one host.", false, true},
  {"port-access", "An RDMA port can be opened on only one host.", false, true},
  {"memory-errors", "A GPU's count of uncorrected memory errors has grown on the same host, or only one of two hosts has any."},
  {"bus-errors", "The same for the uncorrected errors of a PCIe link."},
  {"port-errors", "One of a port's error counters is full on only one host."},
  {"kernel", "The kernel is of another release."},
  {"library", "The installed NCCL or RCCL is of another release."},
  {"cores", "The host has another number of CPU cores or sockets."},
  {"guest", "Only one of the hosts is a virtual machine."},
  {"driver-name", "Another driver is bound to a device.", false, true},
  {"other-ports", "A NIC has another number of the ports that no library is offered, such as representors."},
  {"unknown-accelerators", "The host has another number of accelerators of a vendor that topo does not know."},
  {"recovery", "The driver asks for a reset or another recovery of a GPU on only one host."},
  {"block-errors", "As `memory-errors`, for the other blocks of an AMD GPU."},
  {"wear", "A count of link drops or corrected errors has grown on the same host. It is a note unless it has grown by as many as `worn-device` takes for many."},
  {"driver-version", "A device's driver is of another version.", false, true, {"driver version", Unit::None, Better::Newer}},
  {"bios", "The BIOS is of another version.", false, false, {"BIOS", Unit::None, Better::Newer}},
  {"numa-memory", "A NUMA node has more than 4% more or less memory.", false, true, {"memory", Unit::Bytes, Better::More, 0.04}},
  {"gpu-memory", "A GPU has more than 2% more or less memory.", false, true, {"memory", Unit::Bytes, Better::More, 0.02}},
  {"balancing", "`kernel.numa_balancing` is on for only one host.", false, false, {"kernel.numa_balancing", Unit::OnOff}},
  {"memlock", "The process that read the host could lock another amount of memory.", false, false, {"limit on locked memory", Unit::Bytes}},
  {"imex-channel", "Only one host has an IMEX channel in `/dev`.", false, false, {"IMEX channel", Unit::Presence, Better::More}},
  {"kfd", "Only one host has `/dev/kfd`.", false, false, {"/dev/kfd", Unit::Presence, Better::More}},
  {"mtu", "An Ethernet port has another MTU.", false, true, {"MTU", Unit::None, Better::More}},
  {"routable-gid", "A RoCE port has a routable GID on only one host.", false, true, {"routable GID", Unit::Presence, Better::More}},
  {"gid-index", "A RoCE port has its routable GID at another index.", false, true, {"GID index"}},
});
// clang-format on
static_assert(kKinds.size() == static_cast<std::size_t>(DifferenceKind::GidIndex) + 1);

}  // namespace

std::span<const KindInfo> allDifferenceKinds() {
  return kKinds;
}

const KindInfo& infoOf(DifferenceKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(DifferenceKind kind) {
  return infoOf(kind).name;
}

bool changesPaths(DifferenceKind kind) {
  return infoOf(kind).changesPaths;
}

std::optional<DifferenceKind> findDifferenceKind(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name, &KindInfo::name);
  return found != kKinds.end() ? std::optional(static_cast<DifferenceKind>(found - kKinds.begin()))
                               : std::nullopt;
}

DifferenceKind differenceKindNamed(std::string_view name) {
  if (const auto kind = findDifferenceKind(name)) return *kind;
  std::vector<std::string_view> names;
  names.reserve(kKinds.size());
  for (const auto& info : kKinds) names.push_back(info.name);
  throw BadValue(name, "unknown kind of difference \"{}\"; the kinds are {}", name, fmt::join(names, ", "));
}

}  // namespace topo
