#pragma once

#include <optional>
#include <vector>

#include "topo/plan/graphs.hpp"
#include "topo/plan/subject.hpp"

namespace topo {

// What a plan makes of each GPU and NIC.

/// A GPU's use of a net, at an end of a ring.
struct NetUse {
  enum class GpuDirect : std::uint8_t { Yes, NotOnGpu, NotOnNet, BeyondLevel };

  NodeId gpu;
  NodeId net;
  PathType type;  ///< of the hardware path, or PXN
  GpuDirect gpuDirect;
  std::optional<NodeId> relay{};  ///< the GPU through which PXN sends
};

/// The pairs of GPUs that exchange data in one way.
struct PairUse {
  Transport transport;
  PathType type;  ///< of the hardware path
  std::vector<std::pair<NodeId, NodeId>> pairs{};
};

/// A port that no ring uses.
struct IdlePort {
  enum class Reason : std::uint8_t {
    Down,
    NotRdma,
    NotChosen,
    SlowerTwin,
    Unreachable,
    TooNarrow,
    NoGpuDirect,
    OnlyOtherGraphs,
    Farther,
    NotNeeded
  };

  std::string name;
  Reason reason;
  double bandwidth = 0;  ///< of the widest path from a GPU
  std::optional<NodeId> net{};
};

/// By GPU, with the nets that it reaches itself first.
std::vector<NetUse> netUsesOf(const Policy& group, const PlannedGraph& ring);

std::vector<PairUse> pairUsesOf(const Policy& whole, const std::vector<std::vector<NodeId>>& groups);

/// `graphs` are those of all groups.
std::vector<IdlePort> idlePortsOf(const PlanSubject& subject, const Policy& whole,
                                  const std::vector<const PlannedGraph*>& graphs, double channelSpeed);

/// The GPU at which each of a model's nets meets its rings: the nearest, and of those the least used.
std::vector<std::pair<NodeId, NodeId>> modelEndsOf(const Policy& group, const PlannedGraph& ring);

}  // namespace topo
