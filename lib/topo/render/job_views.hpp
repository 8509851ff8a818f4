#pragma once

#include <optional>
#include <span>
#include <string>

#include "topo/job/job_report.hpp"
#include "topo/render/style.hpp"

namespace topo {

struct JobViewRequest {
  const JobReport& report;
  std::optional<std::string> host{};  ///< whose tree is shown; by default the first that has one
  Style style{};
};

/// A value of `log --format`.
struct JobView {
  std::string_view name;
  std::string (*render)(const JobViewRequest& request, Remarks& remarks);
  bool includesFindings;
  bool isOfOneHost = false;
};

/// The first is the default.
std::span<const JobView> allJobViews();

std::string renderJobSummary(const JobReport& report, const Style& style);
std::string renderJobFindings(const JobReport& report, const Style& style);

}  // namespace topo
