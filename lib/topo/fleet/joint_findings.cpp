#include "topo/fleet/joint_findings.hpp"

namespace topo {

void JointFindings::addGap(const Gap& gap, const std::string& place) {
  auto finding = findingOf(Rule::NotChecked, {}, Sentence("{}", describe(gap)));
  finding.severity = gap.matters ? Severity::Warning : Severity::Note;
  findings.push_back({std::move(finding), gap.hosts, gap.hosts.empty() ? place : ""});
  gaps.push_back(gap);
}

}  // namespace topo
