#include "topo/render/health_views.hpp"

#include <fmt/ranges.h>

#include <array>
#include <set>

#include "topo/base/text.hpp"
#include "topo/fleet/fleet_assessment.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/health/lone_host.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/metrics.hpp"
#include "topo/render/report/csv.hpp"
#include "topo/render/report/page.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

bool hasFailed(const HealthSummary& host, bool isStrict) {
  return host.assessment.exitStatus(isStrict) == ExitStatus::Findings;
}

/// What the key `healthy` means: no error, and nothing undecided.
bool isUsable(const Assessment& assessment) {
  return assessment.exitStatus(false) == ExitStatus::Clean;
}

std::string verdictOf(const HealthSummary& host, const Style& style) {
  const auto verdict = host.assessment.verdict();
  if (verdict == Verdict::Unhealthy) return style(Ink::Red, nameOf(verdict));
  if (verdict == Verdict::Undecided) return style(Ink::Yellow, "could not tell");
  if (host.coverage == Coverage::NoAccelerator)
    return style(Ink::Yellow, "no GPU found, and no error in the rest");
  if (host.coverage == Coverage::Partial) return style(Ink::Yellow, "no error in what can be seen from here");
  return style(verdict == Verdict::Healthy ? Ink::Green : Ink::Yellow, nameOf(verdict));
}

std::string healthAsText(const HealthReport& report, const HealthViewing& viewing) {
  const auto& style = viewing.style;
  std::string out;
  for (const auto& finding : report.diagnostics) out += renderFinding(finding, report.name, nullptr, style);
  for (const auto& file : report.files) out += renderReportText(file, style);
  const auto summary = report.summary();
  const auto counts = countsText(summary.assessment.counts());
  return out + fmt::format("{}: {}{}\n", style(Ink::Bold, report.name), verdictOf(summary, style),
                           counts.empty() ? "" : " (" + counts + ")");
}

std::string healthAsJson(const HealthReport& report, const HealthViewing& /*viewing*/) {
  auto diagnostics = Json::array();
  for (const auto& finding : report.diagnostics) diagnostics.push_back(jsonOf(finding));
  auto files = Json::array({{{"path", report.name},
                             {"library", report.library},
                             {"library_origin", jsonOf(report.libraryOrigin)},
                             {"diagnostics", std::move(diagnostics)}}});
  for (const auto& file : report.files) files.push_back(jsonOf(file));
  const auto assessment = report.summary().assessment;
  return jsonText(withVerdict({{"schema", kJsonSchema},
                               {"healthy", isUsable(assessment)},
                               {"coverage", nameOf(report.coverage)},
                               {"files", std::move(files)}},
                              assessment)) +
         '\n';
}

/// The worst finding, the GPU that suffers and a count of the others, short enough for `sinfo -R`.
std::string lineOf(const HealthSummary& host) {
  constexpr std::size_t kLongestMessage = 200;
  if (!host.worst) return "ok\n";
  const auto& worst = *host.worst;
  const auto others = host.assessment.counts().errors + host.assessment.counts().warnings - 1;
  return fmt::format("{}: {}{}{}\n", infoOf(worst.rule).name,
                     printable(cutTo(worst.message(), kLongestMessage)),
                     worst.affectedGpus.empty() ? "" : ", which hurts " + worst.affectedGpus,
                     others > 0 ? fmt::format(" (and {} more)", others) : "");
}

std::string healthAsLine(const HealthReport& report, const HealthViewing& /*viewing*/) {
  return lineOf(report.summary());
}

std::string healthAsHost(const HealthReport& report, const HealthViewing& viewing) {
  return hasFailed(report.summary(), viewing.isStrict) ? printable(report.name) + '\n' : "";
}

std::vector<std::string> hostsThat(const FleetHealth& health, const auto& fits) {
  std::vector<std::string> hosts;
  for (const auto& outcome : health.outcomes) {
    if (fits(outcome.summary)) hosts.insert(hosts.end(), outcome.hosts.begin(), outcome.hosts.end());
  }
  std::ranges::sort(hosts, naturalLess);
  return hosts;
}

std::string sharedText(const FleetHealth::Shared& shared, const Style& style) {
  constexpr std::size_t kMostWordings = 3;
  auto shown = shared.diagnostic;
  std::vector<std::string> others;
  for (const auto& [sentence, hosts] : shared.otherWordings) {
    if (others.size() < kMostWordings)
      others.push_back(fmt::format("on {}: {}", foldHosts(hosts, kMostNamed), sentence.text()));
  }
  if (shared.otherWordings.size() > kMostWordings)
    others.emplace_back("the others have values of their own; --format json lists all");
  shown.notes.insert(shown.notes.begin(), others.begin(), others.end());
  const auto place = shared.file.empty() ? "" : fmt::format(": {}:{}", shared.file, shown.position.line);
  return renderFinding(shown, foldHosts(shared.hosts, kMostNamed) + place + shared.place, nullptr, style);
}

std::string fleetHealthAsText(const FleetHealth& health, const HealthViewing& viewing) {
  const auto& style = viewing.style;
  constexpr std::size_t kMostFindings = 50;
  auto out = firstFew(health.findings, kMostFindings, "", "finding",
                      [&](const auto& each) { return sharedText(each, style); });
  if (const auto& alone = hostsWith(Gap::Kind::Unpaired, health.assessment); !alone.empty())
    out += fmt::format("{}{}: checked, but not compared: no other host is of the same design\n",
                       out.empty() ? "" : "\n", style(Ink::Yellow, printable(foldHosts(alone, kMostNamed))));
  out += renderAbsentHosts(health.unreadable, health.assessment, style);
  std::map<std::pair<Verdict, std::string>, std::size_t> counts;
  std::size_t checked = 0;
  for (const auto& outcome : health.outcomes) {
    const auto& summary = outcome.summary;
    // Where not all could be seen, the words are the same with and without warnings.
    const auto verdict = summary.assessment.verdict();
    counts[{summary.coverage == Coverage::Whole ? verdict : std::max(verdict, Verdict::Degraded),
            verdictOf(summary, style)}] += outcome.hosts.size();
    checked += outcome.hosts.size();
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict.second));
  return out + fmt::format("{}{} checked{}{}{}\n", out.empty() ? "" : "\n", counted(checked, "host"),
                           parts.empty() ? "" : ": ", fmt::join(parts, "; "),
                           absentCountsText(health.unreadable, health.assessment));
}

std::string fleetHealthAsJson(const FleetHealth& health, const HealthViewing& /*viewing*/) {
  auto findings = Json::array();
  for (const auto& [finding, file, hosts, otherWordings, place] : health.findings) {
    auto& item = findings.emplace_back(jsonOf(finding));
    if (!file.empty()) item["path"] = file;
    if (!place.empty()) item["place"] = place;
    item["hosts"] = hosts;
    item["range"] = foldHosts(hosts);
    for (const auto& wording : otherWordings)
      item["other_messages"].push_back({{"message", wording.sentence.text()}, {"hosts", wording.hosts}});
  }
  const auto hostsThatAre = [&](Verdict verdict) {
    return hostsThat(health, [&](const HealthSummary& host) { return host.assessment.verdict() == verdict; });
  };
  return jsonText(
             withVerdict({{"schema", kJsonSchema},
                          {"healthy", isUsable(health.assessment)},
                          {"hosts", hostsThat(health, [](const HealthSummary& /*any*/) { return true; })},
                          {"unhealthy", hostsThatAre(Verdict::Unhealthy)},
                          {"degraded", hostsThatAre(Verdict::Degraded)},
                          {"undecided", hostsThatAre(Verdict::Undecided)},
                          {"silent", hostsWith(Gap::Kind::Silent, health.assessment)},
                          {"unreadable", jsonOf(health.unreadable)},
                          {"diagnostics", std::move(findings)}},
                         health.assessment)) +
         '\n';
}

/// Each line is a reason that the scheduler is given for those hosts, so only hosts with the very same share
/// one.
std::string fleetHealthAsLines(const FleetHealth& health, const HealthViewing& /*viewing*/) {
  HostGroups<std::string> byReason;
  for (const auto& outcome : health.outcomes) byReason.addAll(lineOf(outcome.summary), outcome.hosts);
  std::vector ordered(byReason.begin(), byReason.end());
  std::ranges::sort(ordered, {}, [](const auto& group) -> const std::string& { return *group.key; });
  std::string out;
  for (const auto& [reason, hosts] : ordered) out += fmt::format("{}: {}", foldHosts(hosts), *reason);
  return out;
}

std::string fleetHealthAsHosts(const FleetHealth& health, const HealthViewing& viewing) {
  const auto failed =
      hostsThat(health, [&](const HealthSummary& host) { return hasFailed(host, viewing.isStrict); });
  return failed.empty() ? "" : foldHosts(failed) + '\n';
}

std::string healthAsMetrics(const HealthReport& report, const HealthViewing& /*viewing*/) {
  return renderMetrics(report);
}

std::string refuseFleetMetrics(const FleetHealth& /*health*/, const HealthViewing& /*viewing*/) {
  throw Error(
      "--format prometheus describes one node; run it on each, since Prometheus labels metrics by where it "
      "finds them");
}

std::string fleetHealthAsHtml(const FleetHealth& health, const HealthViewing& viewing) {
  auto plain = viewing;
  plain.style = {};
  return renderReportPage(health, viewing, fleetHealthAsText(health, plain));
}

std::string fleetHealthAsCsv(const FleetHealth& health, const HealthViewing& /*viewing*/) {
  return renderHostsAsCsv(health);
}

template <auto kFleetView>
std::string viewAsFleet(const HealthReport& report, const HealthViewing& viewing) {
  return kFleetView(asFleetOfOne(report), viewing);
}

constexpr auto kHealthViews = std::to_array<HealthView>({
    {"text", healthAsText, fleetHealthAsText},
    {"json", healthAsJson, fleetHealthAsJson},
    {"line", healthAsLine, fleetHealthAsLines, false},
    {"hosts", healthAsHost, fleetHealthAsHosts, false},
    {"html", viewAsFleet<fleetHealthAsHtml>, fleetHealthAsHtml},
    {"csv", viewAsFleet<fleetHealthAsCsv>, fleetHealthAsCsv, false},
    {"prometheus", healthAsMetrics, refuseFleetMetrics},
});

}  // namespace

std::string renderWhatNoHostShows(const FleetHealth& health) {
  std::string out;
  std::set<std::string_view> read;
  for (const auto& host : health.fleet->hosts) read.insert(host.name);
  for (const auto& shared : health.findings) {
    const bool isShown =
        std::ranges::any_of(shared.hosts, [&](const std::string& host) { return read.contains(host); });
    if (!isShown && shared.diagnostic.severity != Severity::Note) out += sharedText(shared, {});
  }
  return out + renderAbsentHosts(health.unreadable, health.assessment, {});
}

std::span<const HealthView> allHealthViews() {
  return kHealthViews;
}

}  // namespace topo
