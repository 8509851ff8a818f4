#pragma once

#include <string>
#include <vector>

#include "topo/base/diagnostic.hpp"
#include "topo/loader/merge.hpp"

namespace topo {

using NodeId = std::uint32_t;

enum class NodeKind : std::uint8_t { Cpu, Switch, Gpu, Npu, Nic, Net, GpuSwitch };
enum class LinkKind : std::uint8_t { GpuLink, C2c, Pci, Sys, Net };

/// One direction of a connection.
struct Link {
  NodeId to;
  LinkKind kind;
  double bandwidth;       ///< GB/s
  const Element* source;  ///< the element that states it
};

struct Node {
  NodeKind kind;
  const Element* element;  ///< a `cpu`, `pci`, `nic` or `net`; null for the NVSwitch
  std::uint32_t host = 0;  ///< the place of its `host_hash` among the file's
  std::uint64_t address = 0;
  NodeId cpu = 0;  ///< the CPU that it hangs below
  /// A net that repeats an earlier one's `dev`: the library looks nets up by it, and never finds this one.
  bool shadowed = false;
  std::vector<Link> links{};  ///< widest first

  const Link* linkTo(NodeId other, LinkKind linkKind) const;
};

/// The graph that a release builds from a topology. It points into the outline.
struct Fabric {
  std::vector<Node> nodes;

  std::vector<NodeId> all(NodeKind kind) const;
  /// A GPU's bus id, a net's name, or what else messages call the node.
  std::string nameOf(NodeId id) const;
};

/// Builds the system as `release` does, reporting what would stop it and going on as far as it can.
Fabric buildFabric(const Outline& outline, const Release& release, const Merge& merge, Findings& findings);

/// The fabric that views show: bare leaves and GPUs without a rank count as devices.
Fabric fabricToShow(const Outline& outline, const Release& release);

}  // namespace topo
