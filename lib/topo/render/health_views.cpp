#include "topo/render/health_views.hpp"

#include <algorithm>
#include <array>

#include "topo/base/json.hpp"
#include "topo/render/findings_json.hpp"

namespace topo {
namespace {

std::string healthAsText(const HealthReport& report, const Style& style) {
  std::string out;
  for (const auto& finding : report.diagnostics) out += renderFinding(finding, report.name, nullptr, style);
  for (const auto& file : report.files) out += renderReportText(file, style);
  const auto errors = report.count(Severity::Error);
  const auto counts = countsText(errors, report.count(Severity::Warning), report.count(Severity::Note));
  return out + fmt::format("{}: {}{}\n", style(Ink::Bold, report.name),
                           errors > 0 ? style(Ink::Red, "unhealthy")
                           : report.hasAccelerators
                               ? style(Ink::Green, "healthy")
                               : style(Ink::Yellow, "no GPU found, and no error in the rest"),
                           counts.empty() ? "" : " (" + counts + ")");
}

std::string healthAsJson(const HealthReport& report, const Style& /*style*/) {
  auto diagnostics = Json::array();
  for (const auto& finding : report.diagnostics) diagnostics.push_back(jsonOf(finding));
  auto files = Json::array(
      {{{"path", report.name}, {"library", report.library}, {"diagnostics", std::move(diagnostics)}}});
  for (const auto& file : report.files) files.push_back(jsonOf(file));
  return jsonText({{"schema", kJsonSchema},
                   {"healthy", report.count(Severity::Error) == 0},
                   {"files", std::move(files)}}) +
         '\n';
}

/// The worst finding and a count of the others, short enough for `sinfo -R`.
std::string healthAsLine(const HealthReport& report, const Style& /*style*/) {
  constexpr std::size_t kLongestMessage = 160;
  const Diagnostic* worst = nullptr;
  const auto consider = [&](const std::vector<Diagnostic>& findings) {
    for (const auto& finding : findings) {
      if (finding.severity > (worst != nullptr ? worst->severity : Severity::Note)) worst = &finding;
    }
  };
  consider(report.diagnostics);
  for (const auto& file : report.files) consider(file.diagnostics);
  if (worst == nullptr) return "ok\n";
  const auto others = report.count(Severity::Error) + report.count(Severity::Warning) - 1;
  return fmt::format("{}: {}{}\n", infoOf(worst->rule).name,
                     printable(worst->message.substr(0, kLongestMessage)),
                     others > 0 ? fmt::format(" (and {} more)", others) : "");
}

constexpr auto kHealthViews = std::to_array<HealthView>({
    {"text", healthAsText},
    {"json", healthAsJson},
    {"line", healthAsLine},
});

}  // namespace

std::span<const HealthView> allHealthViews() {
  return kHealthViews;
}

}  // namespace topo
