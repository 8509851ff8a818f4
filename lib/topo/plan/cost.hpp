#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/plan/plan.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// Whether a loss of bandwidth is a quarter or more, which makes its cause an error.
constexpr bool isGraveLoss(double before, double after) {
  return after <= 0.75 * before;
}

/// How a fault changes the all-reduce bandwidth that is expected of a node.
struct PlanCost {
  int hosts;  ///< of the job
  double before;
  double after;
  bool isCertain;

  bool isGrave() const { return isGraveLoss(before, after); }
};

/// `all-reduce across hosts falls from 336 to 280 GB/s`.
std::string describe(const PlanCost& cost);

/// A node's expected all-reduce bandwidths, as far as it can be planned.
class Estimate {
 public:
  explicit Estimate(PlanSubject subject, const Selection& selection = {});

  /// The figures that differ on another node. That of many hosts is among them only if it falls further than
  /// that of two.
  std::vector<PlanCost> costsOf(const Estimate& other) const;

  bool isKnown() const { return onOneHost_.has_value(); }

 private:
  struct Figure {
    double allReduce;
    bool isCertain;
  };

  bool hasJobNetwork_ = false;
  std::optional<Figure> onTwoHosts_;
  std::optional<Figure> onManyHosts_;
  std::optional<Figure> onOneHost_;
};

}  // namespace topo
