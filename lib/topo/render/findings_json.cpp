#include "topo/render/findings_json.hpp"

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

Json sarifLocation(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool plain = isLetterOrDigit(c) || contains("/-._~", {&c, 1});
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri}}}}}};
}

Json sarifText(std::string_view text) {
  return {{"text", text}};
}

Json sarifTool() {
  auto rules = Json::array();
  for (const auto& rule : allRules()) {
    rules.push_back({{"id", rule.name},
                     {"shortDescription", sarifText(rule.cause)},
                     {"fullDescription", sarifText(rule.cost)},
                     {"help", sarifText(rule.cure)},
                     {"defaultConfiguration", {{"level", nameOf(rule.severity)}}}});
  }
  return {{"driver", {{"name", "topo"}, {"rules", std::move(rules)}}}};
}

}  // namespace

Json jsonOf(const Finding& finding) {
  Json out{{"rule", infoOf(finding.rule).name}, {"severity", nameOf(finding.severity)},
           {"line", finding.position.line},     {"column", finding.position.column},
           {"message", finding.message()},      {"notes", finding.notes}};
  if (finding.device) out["device"] = finding.device->str();
  if (!finding.port.empty()) out["port"] = finding.port;
  if (finding.kind) out["kind"] = nameOf(*finding.kind);
  for (const auto& plate : finding.nameplates) {
    const auto known = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
    out["nameplates"].push_back({{"host", plate.host},
                                 {"host_model", known(plate.hostModel)},
                                 {"host_serial", known(plate.hostSerial)},
                                 {"slot", known(plate.slot)},
                                 {"serial", known(plate.serial)}});
  }
  if (!finding.fix.empty()) out["fix"] = finding.fix;
  out["fixable"] = !finding.edits.empty();
  return out;
}

Json jsonOf(const ReleaseOrigin& origin) {
  return {{"kind", nameOf(origin.kind)}, {"place", origin.place.empty() ? Json() : Json(origin.place)}};
}

Json jsonOf(const FileReport& report) {
  auto diagnostics = Json::array();
  for (const auto& finding : report.diagnostics) diagnostics.push_back(jsonOf(finding));
  Json out{{"path", report.source->name()},
           {"library", report.library},
           {"library_origin", jsonOf(report.libraryOrigin)},
           {"verdict", nameOf(report.verdict)},
           {"diagnostics", std::move(diagnostics)}};
  if (!report.hosts.empty()) out["hosts"] = report.hosts;
  return out;
}

RenderedReport jsonReport(const FileReport& report, const Style& /*style*/) {
  RenderedReport rendered;
  rendered.items.push_back(jsonOf(report));
  return rendered;
}

std::string jsonClosing(const Tally& tally, std::vector<Json>&& files) {
  auto unreadable = Json::array();
  for (const auto& file : tally.unreadable)
    unreadable.push_back({{"path", file.path}, {"message", file.message}});
  return jsonText(withVerdict(
             {{"schema", kJsonSchema}, {"files", std::move(files)}, {"unreadable", std::move(unreadable)}},
             tally.assessment)) +
         '\n';
}

RenderedReport sarifResults(const FileReport& report, const Style& /*style*/) {
  RenderedReport rendered;
  for (const auto& finding : report.diagnostics) {
    auto location = sarifLocation(report.source->name());
    location["physicalLocation"]["region"] = {{"startLine", finding.position.line},
                                              {"startColumn", finding.position.column}};
    auto text = finding.message();
    if (!report.hosts.empty()) text += "\non " + foldHosts(report.hosts);
    for (const auto& note : finding.notes) text += '\n' + note;
    if (!finding.fix.empty()) text += fmt::format("\n{}: {}", finding.adviceLabel(), finding.fix);
    rendered.items.push_back(
        {{"ruleId", infoOf(finding.rule).name},
         {"ruleIndex", static_cast<int>(finding.rule)},
         {"level", nameOf(finding.severity)},
         {"message", sarifText(text)},
         {"locations", Json::array({std::move(location)})},
         {"properties", {{"library", report.library}, {"verdict", nameOf(report.verdict)}}}});
  }
  return rendered;
}

std::string sarifClosing(const Tally& tally, std::vector<Json>&& results) {
  auto notifications = Json::array();
  for (const auto& file : tally.unreadable) {
    notifications.push_back({{"level", "error"},
                             {"message", sarifText(file.message)},
                             {"locations", Json::array({sarifLocation(file.path)})}});
  }
  const Json invocation{{"executionSuccessful", tally.unreadable.empty()},
                        {"toolExecutionNotifications", std::move(notifications)}};
  Json run{{"tool", sarifTool()},
           {"columnKind", "unicodeCodePoints"},
           {"results", std::move(results)},
           {"invocations", Json::array({invocation})}};
  return jsonText({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({std::move(run)})}}) +
         '\n';
}

}  // namespace topo
