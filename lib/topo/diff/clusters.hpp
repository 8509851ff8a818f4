// Hosts of one design, sorted by how they differ from one reference.
#pragma once

#include <deque>
#include "topo/diff/fleet.hpp"
#include "topo/diff/fleet_report.hpp"

namespace topo {

struct Variant {
  VariantId id;
  std::vector<std::size_t> hosts{};  ///< ascending indices into the fleet's
};

/// Largest first; of equals, the one whose first host came first.
inline bool comesFirst(const std::vector<std::size_t>& a, const std::vector<std::size_t>& b) {
  return a.size() != b.size() ? a.size() > b.size() : a < b;
}

/// The variants that differ alike from one reference.
struct Cluster {
  HostGroup group;  ///< but for its hosts' names
  std::vector<std::size_t> hosts;
  std::vector<VariantId> variants;  ///< commonest first
  std::map<Difference, std::size_t> placeOfNote;
  /// The first of the variants that state the most.
  const Variant* bestInformed = nullptr;
  std::size_t mostFacts = 0;
};

/// The first cluster is that of the hosts without differences.
struct Clustering {
  Inventory reference;
  std::deque<Cluster> clusters;
};

/// Each variant is compared with the reference alone, so the work grows with their number, not its square.
std::deque<Cluster> clusterAround(const Inventory& reference, const std::vector<Variant>& variants,
                                  const Fleet& fleet, const DiffOptions& options);
/// `variants` have the commonest first.
Clustering clusterAroundLargest(const std::vector<Variant>& variants, const Fleet& fleet,
                                const DiffOptions& options);

}  // namespace topo
