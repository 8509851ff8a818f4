#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "topo/diff/fleet_report.hpp"
#include "topo/fleet/fleet.hpp"

namespace topo {

// Hosts of one design, sorted by how they differ from one reference.

/// The variants that differ alike from one reference.
struct Cluster {
  HostGroup group;
  std::vector<std::size_t> hosts;
  std::vector<const Variant*> variants;  ///< commonest first
  /// The first of the variants that state the most.
  const Variant* bestInformed = nullptr;
};

/// The first cluster is that of the hosts without differences. The others follow from the largest.
struct Clustering {
  Inventory reference;
  std::deque<Cluster> clusters;
};

/// How many of a design's hosts have each difference, whatever its values.
class Prevalence {
 public:
  explicit Prevalence(const std::deque<Cluster>& clusters);

  std::size_t hosts() const { return hosts_; }
  std::size_t hostsWith(const Difference& difference) const;

 private:
  std::size_t hosts_ = 0;
  std::map<std::tuple<DifferenceKind, Part, Direction>, std::size_t> counts_;
};

/// Each variant is compared with the reference alone, so the work grows with their number, not its square.
Clustering clusterAround(Inventory reference, const std::vector<Variant>& variants, const Fleet& fleet,
                         const DiffOptions& options);

/// Clusters around the best hosts, however few they are; of those that are as good, around the commonest.
/// `variants` have the commonest first.
Clustering clusterAroundBest(const std::vector<Variant>& variants, const Fleet& fleet,
                             const DiffOptions& options);

}  // namespace topo
