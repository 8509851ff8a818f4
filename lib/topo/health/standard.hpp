#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "topo/diff/clusters.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/health/checks.hpp"

namespace topo {

/// How `check` compares hosts. It leaves out what has a rule of its own.
DiffOptions diffOptionsFor(const HealthOptions& options, bool isInFleet);

/// What a host is set beside: a node that the user has called good, or the best of its design in a fleet.
/// What it takes to compare and to plan that node is done once. Several threads may use it at once.
class Standard {
 public:
  /// `inFleet` is nothing for a node that the user has called good. The node must outlive this.
  Standard(const Inventory& node, const HealthOptions& options,
           std::optional<Prevalence> inFleet = std::nullopt);

  /// Null in a fleet, whose best host may have faults too.
  const Inventory* blessedNode() const { return inFleet_ ? nullptr : &node_; }

  /// Makes notes of the findings that judge by what is usual, where the blessed node has them too.
  void excuseWhatItShares(const Checkup& checkup) const;
  /// Adds a finding for each difference, and returns what the host's faults cost.
  std::vector<PlanCost> compare(const Checkup& checkup) const;
  /// The cost is the whole host's, so it is said once, on the worst finding.
  void noteCosts(const Checkup& checkup, const std::vector<PlanCost>& costs) const;

 private:
  std::vector<Difference> findDifferences(const Inventory& host) const;
  const CostEstimator& estimator() const;
  Severity severityOf(const Difference& difference, bool isGrave) const;

  const Inventory& node_;
  std::optional<Prevalence> inFleet_;
  DiffOptions options_;
  HostComparer comparer_;
  Findings own_;
  mutable std::once_flag planned_;
  mutable std::optional<CostEstimator> estimator_;
};

}  // namespace topo
