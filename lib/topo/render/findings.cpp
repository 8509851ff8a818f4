#include "topo/render/findings.hpp"

#include <fmt/ranges.h>

#include <array>

#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

Ink inkOf(Severity severity) {
  return severity == Severity::Error ? Ink::Red : severity == Severity::Warning ? Ink::Yellow : Ink::Cyan;
}

/// The finding's line with a marker below it. Of a long line, only the part around the marker.
std::string excerpt(const Finding& finding, const SourceText& source, const Style& style) {
  constexpr std::size_t kContext = 100;
  const auto line = source.lineAround(finding.span.offset);
  if (line.length == 0) return "";
  const std::size_t start = std::min(finding.span.offset, line.end());
  const auto end = std::min<std::size_t>({finding.span.end(), line.end(), start + kContext});
  const auto from = start - std::min<std::size_t>(start - line.offset, 2 * kContext);
  const auto to = std::min<std::size_t>(line.end(), end + kContext);
  const auto before = (from > line.offset ? "..." : "") + printable(source.at(Span::between(from, start)));
  const auto marked = printable(source.at(Span::between(start, end)));
  const auto number = fmt::format("{:>5}", finding.position.line);
  const auto marker = '^' + std::string(std::max<std::size_t>(characterCount(marked), 1) - 1, '~');
  return fmt::format("{} | {}{}{}{}\n{:{}} | {:{}}{}\n", number, before, marked,
                     printable(source.at(Span::between(end, to))), to < line.end() ? "..." : "", "",
                     number.size(), "", characterCount(before), style(inkOf(finding.severity), marker));
}

std::string nameplateLines(const std::vector<Nameplate>& plates) {
  constexpr std::size_t kMostHosts = 3;
  return firstFew(plates, kMostHosts, "      = ", "host", [](const Nameplate& plate) {
    return fmt::format("      = {}\n", printable(describe(plate)));
  });
}

/// The user knows what they have typed, and the default.
std::string originUnlessPlain(const ReleaseOrigin& origin) {
  using enum ReleaseOrigin::Kind;
  const bool isPlain = origin.kind == Default || (origin.kind == Option && origin.place.empty());
  return isPlain ? "" : ", " + printable(describe(origin));
}

std::string verdictLine(const FileReport& report, const Style& style) {
  constexpr std::array<std::string_view, 4> kPhrases{"loads in", "is misread by", "is rejected by",
                                                     "crashes"};
  const auto counts = countsText(countsOf(report.diagnostics));
  return fmt::format("{}: {} {}{}{}\n", style(Ink::Bold, report.source->name()),
                     style(report.verdict == LoadResult::Loads ? Ink::Green : Ink::Red,
                           kPhrases.at(static_cast<std::size_t>(report.verdict))),
                     report.libraryTitle + originUnlessPlain(report.libraryOrigin),
                     report.hosts.empty() ? "" : " on " + foldHosts(report.hosts, kMostNamed),
                     counts.empty() ? "" : " (" + counts + ")");
}

RenderedReport textReport(const FileReport& report, const Style& style) {
  return {renderReportText(report, style)};
}

std::string closingText(const Tally& tally, std::vector<Json>&& /*items*/) {
  if (tally.files < 2) return "";
  const auto counts = countsText(
      {.errors = tally.assessment.counts().errors, .warnings = tally.assessment.counts().warnings});
  return fmt::format("{}: {}{}\n", counted(tally.files, "file"),
                     counts.empty() ? "no errors or warnings" : counts,
                     tally.unreadable.empty() ? "" : fmt::format(", {} unreadable", tally.unreadable.size()));
}

/// GitHub's workflow commands take percent escapes; in a property, for `:` and `,` too.
std::string githubEscaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : printable(text))
    out += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                     : fmt::format("%{:02X}", static_cast<int>(c));
  return out;
}

RenderedReport githubAnnotations(const FileReport& report, const Style& /*style*/) {
  std::string out;
  for (const auto& finding : report.diagnostics) {
    if (finding.isShared) continue;
    out += fmt::format("::{} file={},line={},col={},title={}::{}",
                       finding.severity == Severity::Note ? "notice" : nameOf(finding.severity),
                       githubEscaped(report.source->name(), "%:,"), finding.position.line,
                       finding.position.column, infoOf(finding.rule).name,
                       githubEscaped(finding.message(), "%"));
    if (!report.hosts.empty()) out += "%0Aon " + githubEscaped(foldHosts(report.hosts), "%");
    for (const auto& note : finding.notes) out += "%0A" + githubEscaped(note, "%");
    out += finding.fix.empty()
               ? "\n"
               : fmt::format("%0A{}: {}\n", finding.adviceLabel(), githubEscaped(finding.fix, "%"));
  }
  return {std::move(out)};
}

std::string githubClosing(const Tally& tally, std::vector<Json>&& /*items*/) {
  std::string out;
  for (const auto& file : tally.unreadable)
    out += fmt::format("::error file={}::{}\n", githubEscaped(file.path, "%:,"),
                       githubEscaped(file.message, "%"));
  return out;
}

constexpr auto kReportFormats = std::to_array<ReportFormat>({
    {"text", textReport, closingText},
    {"json", jsonReport, jsonClosing},
    {"sarif", sarifResults, sarifClosing},
    {"github", githubAnnotations, githubClosing},
});

}  // namespace

void Tally::add(const FileReport& report) {
  FindingCounts counts;
  for (const auto& finding : report.diagnostics) {
    if (!finding.isShared) counts.add(finding.severity);
  }
  assessment.add({counts, {}});
}

void Tally::addUnreadable(std::string path, std::string message) {
  assessment.add({{}, {{Gap::Kind::Unreadable, path, message, true}}});
  unreadable.push_back({std::move(path), std::move(message)});
}

std::span<const ReportFormat> allReportFormats() {
  return kReportFormats;
}

std::string describe(const Nameplate& plate) {
  std::vector<std::string> parts;
  for (const auto& [label, value] :
       {std::pair("slot", &plate.slot), std::pair("serial", &plate.serial),
        std::pair("host model", &plate.hostModel), std::pair("host serial", &plate.hostSerial)}) {
    if (!value->empty()) parts.push_back(fmt::format("{} {}", label, *value));
  }
  return fmt::format("on {}: {}", plate.host, fmt::join(parts, ", "));
}

std::string renderFinding(const Finding& finding, std::string_view place, const SourceText* source,
                          const Style& style) {
  const auto where = source != nullptr
                         ? fmt::format("{}:{}:{}", place, finding.position.line, finding.position.column)
                         : std::string(place);
  auto out = fmt::format(
      "{}: {}: {} {}\n", style(Ink::Bold, where), style(inkOf(finding.severity), nameOf(finding.severity)),
      printable(finding.message()), style(Ink::Dim, fmt::format("[{}]", infoOf(finding.rule).name)));
  if (source != nullptr) out += excerpt(finding, *source, style);
  for (const auto& note : finding.notes) out += fmt::format("      = {}\n", printable(note));
  out += nameplateLines(finding.nameplates);
  if (!finding.fix.empty())
    out += fmt::format("      = {} {}\n", style(Ink::Green, fmt::format("{}:", finding.adviceLabel())),
                       printable(finding.fix));
  return out;
}

std::string renderReportText(const FileReport& report, const Style& style) {
  std::string out;
  for (const auto& finding : report.diagnostics) {
    if (!finding.isShared) out += renderFinding(finding, report.source->name(), report.source.get(), style);
  }
  return out + verdictLine(report, style);
}

}  // namespace topo
