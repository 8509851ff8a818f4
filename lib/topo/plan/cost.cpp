#include "topo/plan/cost.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/plan/choice.hpp"
#include "topo/plan/what_if.hpp"

namespace topo {

namespace {

/// On two hosts a tree needs only half of each NIC, which hides much of a slow one. From here on nothing
/// does.
constexpr int kManyHosts = 4;
constexpr double kNotableShare = 0.05;

/// What cannot be planned has no known cost.
std::optional<Plan> planIfPossible(const PlanSubject& subject, int hosts) {
  try {
    auto plan = planJob(subject, hosts, PlanDepth::Bandwidth);
    return plan.isLoneGpu() ? std::nullopt : std::optional(std::move(plan));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string describe(const PlanCost& cost) {
  const auto where = cost.hosts == 1 ? "on one host" : fmt::format("across {} hosts", cost.hosts);
  return fmt::format("all-reduce {} {} from {} to {} GB/s{}", where,
                     cost.after < cost.before ? "falls" : "rises", formatNumber(cost.before),
                     formatNumber(cost.after), cost.isCertain ? "" : " (not certain; see `topo plan`)");
}

Estimate::Estimate(PlanSubject subject, const Selection& selection) {
  // The search is not known for partitions, and takes long for so many.
  if (std::ranges::any_of(subject.node.devices, &Device::isPartition)) return;
  keepOnly(subject, selection);
  // A fault of a NIC shows only between hosts that NVLink does not join.
  subject.domainSize = 1;
  hasJobNetwork_ = hasJobNetwork(subject);
  if (subject.fabric.all(NodeKind::Net).empty()) {
    onTwoHosts_ = {0, true};
  } else if (const auto plan = planIfPossible(subject, 2)) {
    onTwoHosts_ = {plan->allReduce, plan->isCertain()};
    onManyHosts_ = {allReduceOnMoreHosts(*plan, kManyHosts, subject.release), plan->isCertain()};
  }
  if (const auto plan = planIfPossible(subject, 1)) onOneHost_ = {plan->allReduce, plan->isCertain()};
}

std::vector<PlanCost> Estimate::costsOf(const Estimate& other) const {
  std::vector<PlanCost> costs;
  const auto compare = [&](int hosts, const std::optional<Figure>& before,
                           const std::optional<Figure>& after) {
    if (!before || !after || formatNumber(before->allReduce) == formatNumber(after->allReduce)) return;
    const PlanCost cost{hosts, before->allReduce, after->allReduce, before->isCertain && after->isCertain};
    const double leftOnTwo = costs.empty() ? 1 : costs.front().after / costs.front().before;
    const bool turnsGrave = cost.isGrave() && std::ranges::none_of(costs, &PlanCost::isGrave);
    if (hosts != kManyHosts || turnsGrave || cost.after / cost.before < leftOnTwo - kNotableShare)
      costs.push_back(cost);
  };
  if (hasJobNetwork_) {
    compare(2, onTwoHosts_, other.onTwoHosts_);
    compare(kManyHosts, onManyHosts_, other.onManyHosts_);
  }
  compare(1, onOneHost_, other.onOneHost_);
  return costs;
}

}  // namespace topo
