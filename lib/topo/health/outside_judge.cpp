#include "topo/health/outside_judge.hpp"

#include "topo/inventory/gaps.hpp"

namespace topo {

void applyPolicy(const HealthOptions& options, JointFindings& joint) {
  std::erase_if(joint.findings,
                [&](const JointFinding& each) { return options.ignored.contains(each.diagnostic.rule); });
  for (auto& each : joint.findings) {
    if (options.raised.contains(each.diagnostic.rule) && each.diagnostic.severity != Severity::Note)
      each.diagnostic.severity = Severity::Error;
  }
  if (options.ignored.contains(Rule::NotChecked)) joint.gaps = harmless(std::move(joint.gaps));
}

}  // namespace topo
