#include <cmath>

#include "topo/base/json.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/plan_views.hpp"
#include "topo/render/plan_wording.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

/// Without the noise that sums of decimals leave.
double rounded(double gigabytes) {
  return std::round(gigabytes * 1000) / 1000;
}

Json labelsOf(const Fabric& fabric, const std::vector<NodeId>& ids) {
  auto labels = Json::array();
  for (const auto id : ids) labels.push_back(fabric.labelOf(id));
  return labels;
}

Json jsonOfGraph(const PlannedGraph& graph, const Fabric& fabric, const Release& release) {
  constexpr std::array<std::string_view, 3> kOrigins{"search", "fallback", "model"};
  auto nets = Json::array();
  for (const auto net : graph.nets) {
    for (const auto member : fabric.membersOf(net)) nets.push_back(fabric.nodes[member].name);
  }
  auto chains = Json::array();
  for (const auto& stops : graph.channels) chains.push_back(labelsOf(fabric, stops));
  const auto& settings = graph.settings;
  return {{"name", nameOf(graph.kind)},
          {"channels", graph.channelCount},
          {"speed_intra", rounded(settings.speedIntra)},
          {"speed_inter", rounded(settings.speedInter)},
          {"type_intra", nameOf(settings.limitIntra, release)},
          {"type_inter", nameOf(settings.limitInter, release)},
          {"cross_nic", settings.crossing == Crossing::None ? 0 : 1},
          {"nets", std::move(nets)},
          {"origin", kOrigins.at(static_cast<std::size_t>(graph.origin))},
          {"chains", graph.origin == PlannedGraph::Origin::Model ? Json() : std::move(chains)}};
}

Json jsonOfGraphs(const Plan::Group& group, const Plan& plan, const Release& release) {
  auto graphs = Json::array();
  for (const auto& graph : group.graphs) graphs.push_back(jsonOfGraph(graph, plan.fabric, release));
  return graphs;
}

Json jsonOfPlan(const Plan& plan, const Release& release) {
  return {{"nodes", plan.hosts},
          {"certain", plan.isCertain()},
          {"doubts", plan.doubts},
          {"assumptions", plan.assumptions},
          {"bus_bandwidth", rounded(plan.busBandwidth())},
          {"nvls_bus_bandwidth", plan.nvlsBusBandwidth ? Json(rounded(*plan.nvlsBusBandwidth)) : Json()},
          {"all_reduce", plan.isLoneGpu() ? Json() : Json(rounded(plan.allReduce))},
          {"algorithm", plan.isLoneGpu() || !plan.starts() ? Json() : Json(nameOf(plan.algorithm))},
          {"domain", plan.hostsInDomain},
          {"job_channels", plan.job.channelsWithNvls},
          {"graphs", jsonOfGraphs(plan.groups.front(), plan, release)}};
}

Json jsonOfPlans(const PlanReport::Plans& plans, const Release& release) {
  auto json = jsonOfPlan(plans.main, release);
  if (plans.alone) json["one_host"] = jsonOfPlan(*plans.alone, release);
  return json;
}

Json reasonOrNull(const std::string& reason) {
  return reason.empty() ? Json() : Json(reason);
}

void addUsage(Json& json, const Plan& plan, const Release& release) {
  const auto& fabric = plan.fabric;
  auto& nets = json["net_uses"] = Json::array();
  for (const auto& use : plan.netUses) {
    nets.push_back({{"gpu", fabric.labelOf(use.gpu)},
                    {"device", fabric.nodes[use.gpu].name},
                    {"net", fabric.labelOf(use.net)},
                    {"type", nameOf(use.type, release)},
                    {"relay", use.relay ? Json(fabric.labelOf(*use.relay)) : Json()},
                    {"gpudirect", use.gpuDirect == NetUse::GpuDirect::Yes},
                    {"reason", reasonOrNull(reasonOf(use, release))}});
  }
  auto& transports = json["transports"] = Json::array();
  for (const auto& use : plan.pairUses) {
    auto pairs = Json::array();
    for (const auto& [one, other] : use.pairs) pairs.push_back(labelsOf(fabric, {one, other}));
    transports.push_back({{"transport", nameOf(use.transport)},
                          {"type", nameOf(use.type, release)},
                          {"reason", reasonOrNull(reasonOf(use, plan, release))},
                          {"pairs", std::move(pairs)}});
  }
  auto& idle = json["idle_ports"] = Json::array();
  for (const auto& port : plan.idlePorts)
    idle.push_back({{"name", port.name}, {"reason", reasonOf(port, plan)}});
}

Json jsonOfBottleneck(const Bottleneck& bottleneck, const PlanReport& report) {
  const auto& fabric = report.plans.main.fabric;
  const auto& node = fabric.nodes[bottleneck.device];
  const auto* device = report.subject.deviceOf(bottleneck.device);
  // A switch that a file has invented is none of the machine's devices.
  const auto address = device != nullptr               ? Json(device->address)
                       : node.kind == NodeKind::Switch ? Json(node.name)
                                                       : Json();
  return {{"device", address},
          {"name", endLabelOf(fabric, bottleneck.device)},
          {"other_end", fabric.labelOf(bottleneck.other)},
          {"link", nameOf(bottleneck.link.hop.kind, report.subject.release)},
          {"load", rounded(bottleneck.link.load)},
          {"bandwidth", rounded(bottleneck.link.bandwidth)},
          {"primary", bottleneck.isPrimary}};
}

Json jsonOfTiming(const AllReduceTiming& timing) {
  return {{"size", timing.bytes},
          {"time", rounded(timing.microseconds)},
          {"algbw", rounded(timing.algorithmBandwidth)},
          {"busbw", rounded(timing.busBandwidth)},
          {"algorithm", nameOf(timing.algorithm)},
          {"protocol", nameOf(timing.protocol)}};
}

Json jsonOfFailure(const FailureClass& failure, const Release& release) {
  Json json{{"failure", describe(failure.kind, release)},
            {"devices", failure.devices},
            {"all_reduce", rounded(failure.allReduce.front())}};
  if (failure.allReduce.size() > 1) json["one_host"] = rounded(failure.allReduce.back());
  return json;
}

}  // namespace

std::string renderPlanJson(const PlanReport& report, const Style& /*style*/, Remarks& /*remarks*/) {
  const auto& release = report.subject.release;
  const auto& plan = report.plans.main;
  Json json{{"schema", kJsonSchema},
            {"name", report.name},
            {"library", release.name},
            {"library_origin", jsonOf(release.origin)}};
  auto plans = jsonOfPlans(report.plans, release);
  for (const auto& item : plans.items()) json[item.key()] = std::move(item.value());
  for (const auto& group : std::span(plan.groups).subspan(1))
    json["other_groups"].push_back(
        {{"gpus", labelsOf(plan.fabric, group.gpus)}, {"graphs", jsonOfGraphs(group, plan, release)}});
  addUsage(json, plan, release);
  json["bottlenecks"] = Json::array();
  for (const auto& each : report.bottlenecks) json["bottlenecks"].push_back(jsonOfBottleneck(each, report));
  json["changes"] = report.changes;
  if (report.unchanged) json["unchanged"] = jsonOfPlans(*report.unchanged, release);
  if (report.formerRelease) json["unchanged"]["library"] = report.formerRelease->name;
  if (report.sizes) {
    json["sizes"] = Json::array();
    for (const auto& timing : *report.sizes) json["sizes"].push_back(jsonOfTiming(timing));
  }
  if (report.failures) {
    json["failures"] = Json::array();
    for (const auto& failure : *report.failures) json["failures"].push_back(jsonOfFailure(failure, release));
  }
  json["diagnostics"] = Json::array();
  for (const auto& finding : report.diagnostics) json["diagnostics"].push_back(jsonOf(finding));
  return jsonText(withVerdict(std::move(json), report.assessment())) + '\n';
}

}  // namespace topo
