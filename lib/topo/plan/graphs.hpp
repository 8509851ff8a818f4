#pragma once

#include <optional>
#include <vector>

#include "topo/plan/channel.hpp"
#include "topo/plan/ladder.hpp"
#include "topo/plan/models.hpp"

namespace topo {

enum class GraphKind : std::uint8_t { Ring, Tree, Nvls };

/// `ring`, `tree` or `nvls`.
std::string_view nameOf(GraphKind kind);

struct PlannedGraph {
  enum class Origin : std::uint8_t { Search, Fallback, Model };

  GraphKind kind;
  Origin origin;
  AttemptSettings settings;
  int channelCount;
  /// Each channel's stops: its GPUs, between its entry and exit if it uses the network. An NVLS channel has
  /// only its head. The order of a model's channels is not known, so it has none.
  std::vector<std::vector<NodeId>> channels{};
  std::vector<NodeId> nets{};  ///< that carry anything, in order
};

/// Whether every graph is wanted, or only those on which the bandwidth depends.
enum class PlanDepth : std::uint8_t { Whole, Bandwidth };

bool searchesNvls(const SearchSpace& space);

/// The ring, the tree, and any NVLS graph of one group of GPUs.
std::vector<PlannedGraph> planGraphs(const SearchSpace& space, const ModelFit& fit, PlanDepth depth);

}  // namespace topo
