#include "topo/plan/cost.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/plan/choice.hpp"
#include "topo/plan/what_if.hpp"

namespace topo {

std::string describe(const PlanCost& cost) {
  return fmt::format("all-reduce {} {} from {} to {} GB/s{}",
                     cost.isAcrossHosts ? "across hosts" : "on one host",
                     cost.after < cost.before ? "falls" : "rises", formatNumber(cost.before),
                     formatNumber(cost.after), cost.isCertain ? "" : " (not certain; see `topo plan`)");
}

Estimate::Estimate(PlanSubject subject, const Selection& selection) {
  // The search is not known for partitions, and takes long for so many.
  if (std::ranges::any_of(subject.node.devices, &Device::isPartition)) return;
  keepOnly(subject, selection);
  hasJobNetwork_ = hasJobNetwork(subject);
  acrossHosts_ = subject.fabric.all(NodeKind::Net).empty() ? Figure{0, true} : figureOf(subject, 2);
  onOneHost_ = figureOf(subject, 1);
}

std::optional<Estimate::Figure> Estimate::figureOf(const PlanSubject& subject, int hosts) {
  try {
    const auto plan = planJob(subject, hosts, PlanDepth::Bandwidth);
    return plan.isLoneGpu() ? std::nullopt : std::optional(Figure{plan.allReduce(), plan.isCertain()});
  } catch (const Error&) {
    return std::nullopt;  // what cannot be planned has no known cost
  }
}

std::vector<PlanCost> Estimate::costsOf(const Estimate& other) const {
  std::vector<PlanCost> costs;
  const auto compare = [&](bool isAcrossHosts, const std::optional<Figure>& before,
                           const std::optional<Figure>& after) {
    if (before && after && formatNumber(before->allReduce) != formatNumber(after->allReduce))
      costs.push_back(
          {isAcrossHosts, before->allReduce, after->allReduce, before->isCertain && after->isCertain});
  };
  if (hasJobNetwork_) compare(true, acrossHosts_, other.acrossHosts_);
  compare(false, onOneHost_, other.onOneHost_);
  return costs;
}

}  // namespace topo
