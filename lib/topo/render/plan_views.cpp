#include "topo/render/plan_views.hpp"

#include <fmt/format.h>
#include <array>

#include "topo/base/text.hpp"
#include "topo/plan/graph_file.hpp"
#include "topo/render/findings.hpp"
#include "topo/xml/writer.hpp"

namespace topo {

std::span<const PlanView> allPlanViews() {
  static constexpr auto kViews = std::to_array<PlanView>({
      {"text", renderPlanText, true},
      {"json", renderPlanJson, true},
      {"xml", renderPlanXml, false},
      {"svg", renderPlanSvg, false},
  });
  return kViews;
}

std::string renderPlanXml(const PlanReport& report, const Style& /*style*/, Remarks& remarks) {
  return writeXml(graphFileOf(report.plans.main, report.subject.release, remarks));
}

std::string renderPlanFindings(const PlanReport& report, const Style& style, std::size_t most) {
  std::string out;
  for (const auto& finding : std::span(report.diagnostics).first(std::min(most, report.diagnostics.size()))) {
    const auto place = finding.position.line > 0
                           ? fmt::format("{}:{}", report.file.value_or(report.name), finding.position.line)
                           : report.name;
    out += renderFinding(finding, place, nullptr, style);
  }
  return out;
}

}  // namespace topo
