#include "topo/render/health_views.hpp"

#include <fmt/ranges.h>

#include <array>

#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/metrics.hpp"

namespace topo {
namespace {

bool hasFailed(const HealthReport& report, Severity failing) {
  return report.worst() != nullptr && report.worst()->severity >= failing;
}

std::string verdictOf(const HealthReport& report, const Style& style) {
  if (report.count(Severity::Error) > 0) return style(Ink::Red, "unhealthy");
  switch (report.coverage) {
    case Coverage::Whole: return style(Ink::Green, "healthy");
    case Coverage::NoAccelerator: return style(Ink::Yellow, "no GPU found, and no error in the rest");
    case Coverage::Partial: return style(Ink::Yellow, "no error in what can be seen from here");
    case Coverage::Failed: break;
  }
  return style(Ink::Yellow, "could not tell");
}

std::string healthAsText(const HealthReport& report, Severity /*failing*/, const Style& style) {
  std::string out;
  for (const auto& finding : report.diagnostics) out += renderFinding(finding, report.name, nullptr, style);
  for (const auto& file : report.files) out += renderReportText(file, style);
  const auto counts = countsText(report.count(Severity::Error), report.count(Severity::Warning),
                                 report.count(Severity::Note));
  return out + fmt::format("{}: {}{}\n", style(Ink::Bold, report.name), verdictOf(report, style),
                           counts.empty() ? "" : " (" + counts + ")");
}

std::string healthAsJson(const HealthReport& report, Severity /*failing*/, const Style& /*style*/) {
  constexpr std::array<std::string_view, 4> kCoverages{"whole", "no-gpu", "partial", "failed"};
  auto diagnostics = Json::array();
  for (const auto& finding : report.diagnostics) diagnostics.push_back(jsonOf(finding));
  auto files = Json::array(
      {{{"path", report.name}, {"library", report.library}, {"diagnostics", std::move(diagnostics)}}});
  for (const auto& file : report.files) files.push_back(jsonOf(file));
  return jsonText({{"schema", kJsonSchema},
                   {"healthy", report.isHealthy()},
                   {"coverage", kCoverages.at(static_cast<std::size_t>(report.coverage))},
                   {"files", std::move(files)}}) +
         '\n';
}

/// The worst finding, the GPU that suffers and a count of the others, short enough for `sinfo -R`.
std::string healthAsLine(const HealthReport& report, Severity /*failing*/, const Style& /*style*/) {
  constexpr std::size_t kLongestMessage = 200;
  const auto* worst = report.worst();
  if (worst == nullptr) return "ok\n";
  const auto affected = worst->device ? report.affectedGpus.find(*worst->device) : report.affectedGpus.end();
  const auto others = report.count(Severity::Error) + report.count(Severity::Warning) - 1;
  return fmt::format("{}: {}{}{}\n", infoOf(worst->rule).name,
                     printable(worst->message().substr(0, kLongestMessage)),
                     affected != report.affectedGpus.end() ? ", which hurts " + affected->second : "",
                     others > 0 ? fmt::format(" (and {} more)", others) : "");
}

std::string healthAsHost(const HealthReport& report, Severity failing, const Style& /*style*/) {
  return hasFailed(report, failing) ? printable(report.name) + '\n' : "";
}

std::vector<std::string> hostsThat(const FleetHealth& health, const auto& fits) {
  std::vector<std::string> hosts;
  for (const auto& verdict : health.verdicts) {
    if (fits(verdict.report)) hosts.insert(hosts.end(), verdict.hosts.begin(), verdict.hosts.end());
  }
  return hosts;
}

std::string fleetHealthAsText(const FleetHealth& health, Severity /*failing*/, const Style& style) {
  constexpr std::size_t kMostFindings = 50;
  auto out = firstFew(health.findings, kMostFindings, "", "finding", [&](const FleetHealth::Shared& each) {
    const auto& [finding, file, hosts] = each;
    return renderFinding(finding,
                         foldHosts(hosts, kMostNamed) +
                             (file.empty() ? "" : fmt::format(": {}:{}", file, finding.position.line)),
                         nullptr, style);
  });
  out += renderAbsentHosts(health.unreadable, health.silent, style);
  std::map<std::string, std::size_t> counts;
  std::size_t checked = 0;
  for (const auto& [report, hosts] : health.verdicts) {
    counts[verdictOf(report, style)] += hosts.size();
    checked += hosts.size();
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict));
  return out + fmt::format("{}{} checked{}{}{}\n", out.empty() ? "" : "\n", counted(checked, "host"),
                           parts.empty() ? "" : ": ", fmt::join(parts, "; "),
                           absentCountsText(health.unreadable, health.silent));
}

std::string fleetHealthAsJson(const FleetHealth& health, Severity /*failing*/, const Style& /*style*/) {
  auto findings = Json::array();
  for (const auto& [finding, file, hosts] : health.findings) {
    auto& item = findings.emplace_back(jsonOf(finding));
    if (!file.empty()) item["path"] = file;
    item["hosts"] = hosts;
    item["range"] = foldHosts(hosts);
  }
  const auto unhealthy =
      hostsThat(health, [](const HealthReport& report) { return hasFailed(report, Severity::Error); });
  const auto undecided = hostsThat(health, [](const HealthReport& report) { return report.isUndecided(); });
  return jsonText({{"schema", kJsonSchema},
                   {"healthy", unhealthy.empty() && undecided.empty() && health.unreadable.empty() &&
                                   health.silent.empty()},
                   {"hosts", hostsThat(health, [](const HealthReport& /*any*/) { return true; })},
                   {"unhealthy", unhealthy},
                   {"undecided", undecided},
                   {"silent", health.silent},
                   {"unreadable", jsonOf(health.unreadable)},
                   {"diagnostics", std::move(findings)}}) +
         '\n';
}

std::string fleetHealthAsLines(const FleetHealth& health, Severity failing, const Style& style) {
  std::map<std::string, std::vector<std::string>> byReason;
  for (const auto& [report, hosts] : health.verdicts) {
    auto& all = byReason[healthAsLine(report, failing, style)];
    all.insert(all.end(), hosts.begin(), hosts.end());
  }
  std::string out;
  for (const auto& [reason, hosts] : byReason) out += fmt::format("{}: {}", foldHosts(hosts), reason);
  return out;
}

std::string fleetHealthAsHosts(const FleetHealth& health, Severity failing, const Style& /*style*/) {
  const auto failed =
      hostsThat(health, [&](const HealthReport& report) { return hasFailed(report, failing); });
  return failed.empty() ? "" : foldHosts(failed) + '\n';
}

std::string healthAsMetrics(const HealthReport& report, Severity /*failing*/, const Style& /*style*/) {
  return renderMetrics(report);
}

std::string refuseFleetMetrics(const FleetHealth& /*health*/, Severity /*failing*/, const Style& /*style*/) {
  throw Error(
      "--format prometheus describes one node; run it on each, since Prometheus labels metrics by where it "
      "finds them");
}

constexpr auto kHealthViews = std::to_array<HealthView>({
    {"text", healthAsText, fleetHealthAsText},
    {"json", healthAsJson, fleetHealthAsJson},
    {"line", healthAsLine, fleetHealthAsLines, false},
    {"hosts", healthAsHost, fleetHealthAsHosts, false},
    {"prometheus", healthAsMetrics, refuseFleetMetrics},
});

}  // namespace

std::span<const HealthView> allHealthViews() {
  return kHealthViews;
}

}  // namespace topo
