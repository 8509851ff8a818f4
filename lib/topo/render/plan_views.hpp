#pragma once

#include <span>
#include <string>

#include "topo/base/error.hpp"
#include "topo/plan/plan_report.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `plan --format`.
struct PlanView {
  std::string_view name;
  std::string (*render)(const PlanReport& report, const Style& style, Remarks& remarks);
  bool includesFindings;
};

/// The first is the default.
std::span<const PlanView> allPlanViews();

std::string renderPlanText(const PlanReport& report, const Style& style, Remarks& remarks);
std::string renderPlanJson(const PlanReport& report, const Style& style, Remarks& remarks);
/// A file for NCCL_GRAPH_FILE.
std::string renderPlanXml(const PlanReport& report, const Style& style, Remarks& remarks);
std::string renderPlanSvg(const PlanReport& report, const Style& style, Remarks& remarks);

std::string renderPlanFindings(const PlanReport& report, const Style& style, std::size_t most = SIZE_MAX);

}  // namespace topo
