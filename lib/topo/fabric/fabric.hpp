#pragma once

#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/merge.hpp"
#include "topo/loader/merge_steps.hpp"

namespace topo {

using NodeId = std::uint32_t;

enum class NodeKind : std::uint8_t { Cpu, Switch, Gpu, Npu, Nic, Net, GpuSwitch };
enum class LinkKind : std::uint8_t { GpuLink, C2c, Pci, Sys, Net };

/// One direction of a connection.
struct Link {
  NodeId to;
  LinkKind kind;
  double bandwidth;  ///< GB/s
};

struct CpuTraits {
  CpuMake make = CpuMake::Unknown;
  bool isRomeClass = false;
};

/// In both of these, a value that detection will fill in is unknown, and GPUDirect is then taken to be on.
struct GpuTraits {
  std::optional<int> dev{};
  std::optional<int> rank{};
  bool gpuDirect = true;
  std::optional<int> sm{};
  std::string architecture{};  ///< of an AMD GPU
  double linkRate = 0;         ///< GB/s of one of its GPU links, if it lists any
};

struct NetTraits {
  std::optional<int> dev{};
  bool gpuDirect = true;
  bool isSpeedKnown = false;  ///< otherwise only PCIe limits it
  bool isDropped = false;     ///< before the search, because its adapter has a faster port
  std::optional<std::uint64_t> guid{};
  int port = 0;
  std::optional<int> rail{};
  std::optional<int> plane{};
  double latency = 0;  ///< microseconds, as a plugin states them
  /// If fusion has moved it: the last node of the branch whose last child it has become.
  std::optional<NodeId> follows{};
  bool isNetZero = false;          ///< it has the number 0 after fusion, which sets this
  std::vector<NodeId> absorbed{};  ///< the removed nets that have been fused into this one
};

struct Node {
  NodeKind kind;
  /// A NUMA node's number, a net's name, or a bus id, as the file spells it. A net that the file leaves to
  /// detection has its NIC's.
  std::string name;
  std::uint32_t host = 0;  ///< the place of its `host_hash` among the file's
  std::uint64_t address = 0;
  NodeId cpu = 0;  ///< the CPU that it hangs below
  /// A net that repeats an earlier one's `dev`: the library looks nets up by it, and never finds this one.
  bool shadowed = false;
  bool isRemoved = false;  ///< it keeps its place, so that the other nodes keep their ids
  std::variant<std::monostate, CpuTraits, GpuTraits, NetTraits> traits{};
  std::vector<Link> links{};  ///< widest first

  const CpuTraits& asCpu() const { return std::get<CpuTraits>(traits); }
  const GpuTraits& asGpu() const { return std::get<GpuTraits>(traits); }
  const NetTraits& asNet() const { return std::get<NetTraits>(traits); }
  const Link* linkTo(NodeId other, LinkKind linkKind) const;
  /// The NIC of a net.
  NodeId adapter() const { return links.front().to; }
  /// What messages call it.
  std::string describe() const;
};

/// The address under which a host's NICs that hang directly off a CPU are all one.
inline constexpr std::uint64_t kCpuNicAddress = UINT64_MAX;

/// What a release believes of a node. It owns its values, so it may be copied and changed, and outlive its
/// file.
struct Fabric {
  std::vector<Node> nodes;

  /// By which nodes of one kind are in the order in which the library lists them.
  std::tuple<NodeId, bool, int> placeOf(NodeId id) const;
  /// In that order, without those that have been removed.
  std::vector<NodeId> all(NodeKind kind) const;
  /// The PCIe link from a device or switch towards its CPU; null if it has none.
  const Link* uplinkOf(NodeId id) const;
  /// The ports that a net stands for: itself, and those that have been fused into it.
  std::vector<NodeId> membersOf(NodeId net) const;
  /// `GPU3`, `mlx5_0+mlx5_1`, `switch 0000:11:00.0`; on the second of several hosts, `1/GPU3`.
  std::string labelOf(NodeId id) const;
};

/// Builds the system as `release` does, reporting what would stop it and going on as far as it can.
Fabric buildFabric(const Outline& outline, const Release& release, const Merge& merge, Findings& findings);

/// The fabric of a job on the machine that a file was merged with.
Fabric fabricOf(const MergedTopology& merged, const Release& release);
/// The fabric of a job on all that a topology or an inventory describes.
Fabric fabricOf(const Outline& topology, const Release& release);
Fabric fabricOf(const Inventory& node, const Release& release);

}  // namespace topo
