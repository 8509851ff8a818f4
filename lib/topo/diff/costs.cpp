#include "topo/diff/costs.hpp"

#include <algorithm>

#include "topo/loader/own_release.hpp"

namespace topo {

CostEstimator::CostEstimator(const Inventory& reference, const DiffOptions& options)
    : release_(options.release.over(releaseOf(reference))),
      selection_(options.selection),
      reference_(estimateOf(reference)) {}

std::vector<PlanCost> CostEstimator::costsOf(const Inventory& host) const {
  return reference_.costsOf(estimateOf(host));
}

Estimate CostEstimator::estimateOf(Inventory node) const {
  return Estimate(subjectOf(std::move(node), release_), selection_);
}

bool mayCost(const std::vector<Difference>& differences) {
  // What was hidden from `detect` is not lost to jobs.
  return !differences.empty() &&
         std::ranges::count(differences, DifferenceKind::Visibility, &Difference::kind) == 0;
}

}  // namespace topo
