#include "topo/render/job_views.hpp"

#include <algorithm>
#include <array>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/host_lists.hpp"
#include "topo/render/scene.hpp"
#include "topo/render/svg.hpp"
#include "topo/render/tree.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

std::string blanksText(const JobLog& job, const Style& style) {
  std::string out;
  for (const auto& blank : blanksIn(job)) {
    out += fmt::format("  {} ({})\n", blank.subject, blank.subsystem);
  }
  if (job.dropsLines)
    out +=
        "  the lines that the launcher has folded, so trees and unfinished ranks are not judged "
        "(RAY_DEDUP_LOGS=0)\n";
  if (out.empty()) return out;
  return fmt::format(
      "\n{}\n{}  NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH,NET logs that, if the job runs as far as its first "
      "collective\n",
      style(Ink::Bold, "This log does not show"), out);
}

/// Those that the list of what the log does not show has no place for.
std::string otherGapsText(const JobReport& report) {
  std::string out;
  for (const auto& gap : report.assessment.gaps()) {
    if (gap.kind == Gap::Kind::Damaged || gap.kind == Gap::Kind::Unpaired)
      out += printable(describe(gap)) + '\n';
  }
  return out.empty() ? out : '\n' + out;
}

std::string closingOf(const Assessment& assessment) {
  const auto counts = countsText(assessment.counts());
  if (assessment.verdict() == Verdict::Undecided)
    return "could not tell" + (counts.empty() ? "" : " (" + counts + ")");
  return counts.empty() ? "no finding in what the log shows" : counts;
}

std::string jobAsText(const JobViewRequest& request, Remarks& /*remarks*/) {
  const auto& report = request.report;
  const auto findings = renderJobFindings(report, request.style);
  return renderJobSummary(report, request.style) + (findings.empty() ? "" : '\n' + findings) +
         otherGapsText(report) + blanksText(report.logs.job, request.style) + '\n' +
         closingOf(report.assessment) + '\n';
}

Json jsonOfRing(const RingResult& ring) {
  return {{"channels", ring.channels}, {"speed_intra", ring.speedIntra}, {"speed_inter", ring.speedInter}};
}

Json jsonOfHost(const HostLog& host) {
  auto gpus = Json::array();
  for (const auto gpu : host.gpus) gpus.push_back(gpu.str());
  auto nics = Json::array();
  for (const auto* list : {&host.rdmaDevices, &host.socketDevices}) {
    for (const auto& name : portNamesIn(list->names)) nics.push_back(name);
  }
  auto rings = Json::array();
  for (const auto& ring : host.rings) rings.push_back(jsonOfRing(ring));
  auto settings = Json::object();
  for (const auto& [variable, values] : host.settings) settings[variable] = keysOf(values);
  const auto& all = host.connections;
  return {{"name", host.name},
          {"gpus", std::move(gpus)},
          {"nics", std::move(nics)},
          {"rings", std::move(rings)},
          {"versions", keysOf(host.versions)},
          {"networks", keysOf(host.networks)},
          {"ranks", host.largest.ownRanks},
          {"nvlink_domain", orNull(host.nvlinkDomain)},
          {"job_ranks", orNull(host.largest.ranks)},
          {"channels", orNull(host.largest.channels)},
          {"settings", std::move(settings)},
          {"connections",
           {{"p2p", all.p2p.count},
            {"host_memory", all.sharedMemory.count},
            {"sockets", all.sockets.count},
            {"gpudirect", all.direct()},
            {"without_gpudirect", all.staged()}}}};
}

Json jsonOfMeasurement(const Measurement& measurement) {
  const auto& collective = measurement.first().collective;
  auto runs = Json::array();
  for (const auto* run : measurement.series.runs)
    runs.push_back({{"hosts", run->hosts},
                    {"bus_bandwidth", run->peak},
                    {"bytes", run->bytesAtPeak},
                    {"file", run->peakLine.file},
                    {"line", run->peakLine.line}});
  return {{"collective", collective.empty() ? Json() : Json(collective)},
          {"bus_bandwidth", measurement.series.usual},
          {"modelled", measurement.model ? Json(measurement.model->gigabytes) : Json()},
          {"runs", std::move(runs)}};
}

std::string jobAsJson(const JobViewRequest& request, Remarks& /*remarks*/) {
  const auto& report = request.report;
  const auto& job = report.logs.job;
  Json json{{"schema", kJsonSchema},
            {"library", job.versions.empty() ? Json() : Json(job.isRccl ? "rccl" : "nccl")},
            {"versions", keysOf(job.versions)},
            {"diagnostics", Json::array()},
            {"hosts", Json::array()},
            {"hosts_to_look_at", hostsToLookAt(report)},
            {"not_shown", Json::array()},
            {"unreadable", report.logs.troubles}};
  for (const auto& finding : report.findings) {
    auto& each = json["diagnostics"].emplace_back(jsonOf(finding.diagnostic));
    each.update({{"file", finding.evidence.file},
                 {"evidence", finding.evidence.text},
                 {"hosts", finding.hosts},
                 {"range", foldHosts(finding.hosts)}});
  }
  for (const auto& host : job.hosts) json["hosts"].push_back(jsonOfHost(host));
  for (const auto& blank : blanksIn(job))
    json["not_shown"].push_back({{"subject", blank.subject}, {"subsystem", blank.subsystem}});
  json["measured"] = Json::array();
  for (const auto& measurement : report.measurements)
    json["measured"].push_back(jsonOfMeasurement(measurement));
  if (const auto& beside = report.beside)
    json["against"] = {{"node", beside->node},
                       {"host", beside->host},
                       {"logged", beside->logged ? jsonOfRing(*beside->logged) : Json()},
                       {"planned", beside->planned ? jsonOfRing(*beside->planned) : Json()},
                       {"certain", beside->isCertain}};
  return jsonText(withVerdict(std::move(json), report.assessment)) + '\n';
}

std::string jobAsHosts(const JobViewRequest& request, Remarks& /*remarks*/) {
  const auto hosts = hostsToLookAt(request.report);
  return hosts.empty() ? "" : printable(foldHosts(hosts)) + '\n';
}

Inventory treeToShow(const JobViewRequest& request, Remarks& remarks) {
  const auto& job = request.report.logs.job;
  if (request.host && std::ranges::count(job.hosts, *request.host, &HostLog::name) == 0)
    throw Error("--host: the log has no host \"{}\"", *request.host);
  const auto hosts = hostsWhere(job, [&](const HostLog& host) {
    return host.largest.tree != nullptr && request.host.value_or(host.name) == host.name;
  });
  if (hosts.empty())
    throw Error(
        "the log has no whole tree{}; run the job with NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH, and "
        "NCCL_DEBUG_FILE=%h.%p.log if lines get mixed",
        request.host ? " of " + *request.host : "");
  if (hosts.size() > 1)
    remarks.push_back(fmt::format("this is the tree of {}; --host chooses another", hosts.front()->name));
  remarks.emplace_back(
      "a log gives each link's bandwidth, so generations, widths and counts of links are guesses that fit "
      "it");
  return job.inventoryOfTree(*hosts.front());
}

std::string jobAsTree(const JobViewRequest& request, Remarks& remarks) {
  return renderTree(treeToShow(request, remarks), request.style);
}

std::string jobAsSvg(const JobViewRequest& request, Remarks& remarks) {
  return renderSvg(sceneOf(treeToShow(request, remarks)));
}

}  // namespace

std::span<const JobView> allJobViews() {
  static constexpr auto kViews = std::to_array<JobView>({{"text", jobAsText, true},
                                                         {"json", jobAsJson, true},
                                                         {"hosts", jobAsHosts, false},
                                                         {"tree", jobAsTree, false, true},
                                                         {"svg", jobAsSvg, false, true}});
  return kViews;
}

std::string renderJobFindings(const JobReport& report, const Style& style) {
  std::string out;
  for (const auto& finding : report.findings) {
    auto shown = finding.diagnostic;
    if (!finding.hosts.empty() && !finding.namesHosts && report.logs.job.hosts.size() > 1)
      shown.notes.insert(shown.notes.begin(), "on " + foldHosts(finding.hosts, kMostNamed));
    // A fault of the node that the job is set beside has no line in the log.
    if (finding.evidence.line == 0) {
      out += renderFinding(shown, finding.evidence.file, nullptr, style);
      continue;
    }
    auto text = renderFinding(shown, fmt::format("{}:{}", finding.evidence.file, finding.evidence.line),
                              nullptr, style);
    out += text.insert(text.find('\n') + 1,
                       fmt::format("{:>5} | {}\n", finding.evidence.line, printable(finding.evidence.text)));
  }
  return out;
}

}  // namespace topo
