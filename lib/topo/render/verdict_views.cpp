#include "topo/render/verdict_views.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

Json withVerdict(Json report, const Assessment& assessment) {
  report["verdict"] = nameOf(assessment.verdict());
  auto& gaps = report["gaps"] = Json::array();
  for (const auto& gap : assessment.gaps()) {
    gaps.push_back({{"kind", nameOf(gap.kind)},
                    {"what", gap.what},
                    {"why", gap.why},
                    {"matters", gap.matters},
                    {"hosts", gap.hosts}});
  }
  return report;
}

std::string countsText(const FindingCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [count, noun] : {std::pair(counts.errors, "error"), std::pair(counts.warnings, "warning"),
                                    std::pair(counts.notes, "note")}) {
    if (count > 0) parts.push_back(counted(count, noun));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool isSurprising(const Gap& gap) {
  return gap.kind == Gap::Kind::File || gap.kind == Gap::Kind::Asleep ||
         (gap.kind == Gap::Kind::Source && gap.matters);
}

void remarkOnGaps(const std::vector<Gap>& gaps, Remarks& remarks) {
  for (const auto& gap : gaps) {
    auto remark = describe(gap);
    if (isSurprising(gap) && std::ranges::count(remarks, remark) == 0) remarks.push_back(std::move(remark));
  }
}

void remarkOnCaveats(const Caveats& caveats, Remarks& remarks) {
  for (const auto& fault : caveats.faults)
    remarks.push_back(fmt::format("warning: {} [{}]", fault.message(), infoOf(fault.rule).name));
  remarkOnGaps(caveats.gaps, remarks);
}

}  // namespace topo
