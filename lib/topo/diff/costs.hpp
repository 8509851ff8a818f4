#pragma once

#include <vector>

#include "topo/diff/difference.hpp"
#include "topo/plan/cost.hpp"

namespace topo {

/// Says what hosts' differences from one reference cost a job.
class CostEstimator {
 public:
  CostEstimator(const Inventory& reference, const DiffOptions& options);

  /// Several threads may call it at once.
  std::vector<PlanCost> costsOf(const Inventory& host) const;

  /// Whether the reference could be planned.
  bool knowsReference() const { return reference_.isKnown(); }

 private:
  Estimate estimateOf(Inventory node) const;

  Release release_;
  Selection selection_;
  Estimate reference_;
};

/// Whether a host with these differences is worth planning.
bool mayCost(const std::vector<Difference>& differences);

/// Said beside a cost where some differences are ignored.
inline constexpr const char* kCostIsOfWholeHost =
    "a cost is that of the whole host, with the differences that are ignored";

/// A report shows this many groups beside each reference. Only those are planned.
inline constexpr std::size_t kMostShownGroups = 20;

}  // namespace topo
