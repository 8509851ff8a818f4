#include "topo/job/beside_node.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/plan/choice.hpp"
#include "topo/plan/plan.hpp"
#include "topo/plan/what_if.hpp"

namespace topo {
namespace {

const HostLog& hostLike(const JobLog& job, const Inventory& node, const std::string& name, Remarks& remarks) {
  const auto wanted = node.name.value_or("");
  const auto found = std::ranges::find(job.hosts, wanted.substr(0, wanted.find('.')), &HostLog::name);
  if (found != job.hosts.end()) return *found;
  remarks.push_back(fmt::format("the log has no host called {}, so {} is set beside it",
                                node.name.value_or(name), job.hosts.front().name));
  return job.hosts.front();
}

std::set<std::string> portSetOf(const std::vector<std::string>& devices) {
  const auto names = portNamesIn(devices);
  return {names.begin(), names.end()};
}

void checkPorts(const HostLog& host, const Inventory& node, JobFindings& findings) {
  const auto& list = host.rdmaDevices;
  const auto* foundNone = host.signOf(Sign::NoRdmaDevice);
  const bool usesSockets = host.connections.sockets.count > 0;
  if (!host.spansHosts() || (list.processes.empty() && foundNone == nullptr && !usesSockets)) return;
  const auto offered = portSetOf(list.names);
  const auto names = host.deviceNames();
  std::vector<std::string> connected;
  for (const auto device : host.connections.devices) {
    if (names.contains(device)) connected.push_back(names.at(device));
  }
  const bool knowsUse = !connected.empty() && connected.size() == host.connections.devices.size();
  const auto used = portSetOf(connected);
  std::vector<std::string> unlisted;
  std::vector<std::string> unconnected;
  for (const auto& port : node.ports) {
    if (!port.name || !port.isRdma() || port.isDown() || !carriesJobs(port.role)) continue;
    if (!offered.contains(*port.name)) unlisted.push_back(port.label);
    if (offered.contains(*port.name) && knowsUse && !used.contains(*port.name))
      unconnected.push_back(port.label);
  }
  const auto& evidence = !list.processes.empty() ? list.evidence
                         : foundNone != nullptr  ? *foundNone
                                                 : host.connections.sockets.first;
  if (!unlisted.empty()) {
    const auto chosen = host.settingOf("NCCL_IB_HCA");
    findings
        .add(Rule::JobPortsUnused, {&host}, evidence, "the job did not see {} of the node: {}",
             counted(unlisted.size(), "port"), listed(unlisted, 8))
        .note("likely cause: {}", chosen ? "NCCL_IB_HCA is " + *chosen
                                         : "they were down, or the job's container was not given them")
        .advise("run `topo check` inside the job");
  }
  if (!unconnected.empty())
    findings
        .add(Rule::JobPortsUnused, {&host}, evidence, "no logged connection uses {}", listed(unconnected, 8))
        .severity = Severity::Note;
}

/// The GPUs of a host's tree, or else those at which its ranks have started.
std::vector<BusId> loggedGpusOf(const JobLog& job, const HostLog& host) {
  if (host.largest.tree == nullptr) return {host.gpus.begin(), host.gpus.end()};
  const auto seen = job.inventoryOfTree(host);
  std::vector<BusId> gpus;
  for (const auto* gpu : seen.inOrder(DeviceKind::Gpu)) {
    if (gpu->id) gpus.push_back(*gpu->id);
  }
  return gpus;
}

/// A log may hold the lines of only some of a host's ranks.
bool showsEveryGpu(const HostLog& host) {
  const auto& all = host.largest;
  return all.tree != nullptr || !all.ranks || !all.hosts || std::ssize(host.gpus) * *all.hosts >= *all.ranks;
}

/// Servers of both vendors may have their GPUs at the same addresses. Only the version line names the
/// library.
bool isOfOtherVendor(const JobLog& job, const Device& gpu) {
  return !job.versions.empty() && gpu.ids.vendor && (gpu.ids.vendor == kAmdVendor) != job.isRccl;
}

/// What shows that the node is of another design than the job's host, which has `gpus`.
std::optional<std::string> mismatchOf(const JobLog& job, const std::vector<BusId>& gpus,
                                      const Inventory& node) {
  for (const auto id : gpus) {
    const auto* gpu = node.deviceAt(id);
    if (gpu == nullptr || gpu->kind != DeviceKind::Gpu)
      return fmt::format("does not have the job's GPUs, {}", listedBusIds(gpus));
    if (isOfOtherVendor(job, *gpu)) return "has another vendor's GPUs than the job's";
  }
  return std::nullopt;
}

/// With the job's release and GPUs, but not its settings, since those may be what holds it back.
PlanSubject subjectLike(const JobLog& job, const HostLog& host, const std::vector<BusId>& gpus,
                        const Inventory& node, const ReleaseChoice& choice) {
  const auto& versions = host.versions.empty() ? job.versions : host.versions;
  const auto logged = versions.empty() ? std::nullopt : job.releaseOf(versions.begin()->first);
  auto subject = subjectOf(node, logged.value_or(choice.over(releaseOf(node))));
  if (!gpus.empty() && showsEveryGpu(host)) {
    std::string list;
    for (const auto gpu : gpus) list += gpu.str() + ',';
    keepOnly(subject, {GpuSelection(list)});
  }
  return subject;
}

}  // namespace

JobBesidePlan compareWithNode(const JobLog& job, const Inventory& node, const std::string& name,
                              const ReleaseChoice& release, JobFindings& findings, Remarks& remarks) {
  constexpr double kShareOfPlan = 0.9;
  const auto& host = hostLike(job, node, name, remarks);
  JobBesidePlan beside{name, host.name};
  const auto* ring = host.slowestRing();
  if (ring != nullptr) beside.logged = ring->first;
  const auto gpus = loggedGpusOf(job, host);
  if (const auto mismatch = mismatchOf(job, gpus, node)) {
    remarks.push_back(
        fmt::format("warning: {} {}, so it is not compared with the job; give one of the job's own hosts",
                    name, *mismatch));
    return beside;
  }
  checkPorts(host, node, findings);
  try {
    const auto plan = planJob(subjectLike(job, host, gpus, node, release), host.spansHosts() ? 2 : 1);
    const auto& planned = plan.groups.front().graphs.front();
    beside.planned = {planned.channelCount, planned.settings.speedIntra, planned.settings.speedInter};
    beside.isCertain = plan.isCertain();
  } catch (const Error& error) {
    remarks.push_back(fmt::format("{} cannot be planned: {}", name, error.what()));
  }
  if (ring == nullptr || !beside.planned ||
      ring->first.bandwidth() >= kShareOfPlan * beside.planned->bandwidth())
    return beside;
  auto& finding = findings.add(
      Rule::JobBelowPlan, {&host}, ring->second, "the job's rings carry {} GB/s, where {} are planned for {}",
      formatNumber(ring->first.bandwidth()), formatNumber(beside.planned->bandwidth()), name);
  finding.advise(
      "compare `topo log --format tree` with the node's tree, and try the job's settings with `topo plan "
      "--env`");
  if (!beside.isCertain) finding.note("that plan is not certain; see `topo plan`").severity = Severity::Note;
  return beside;
}

std::optional<ModelledBandwidth> planRun(const JobLog& job, const TestRun& run, const Inventory& node,
                                         const std::string& name, const ReleaseChoice& release) {
  const auto* own = run.hosts.empty() ? nullptr : job.hostNamed(*run.hosts.begin());
  const auto& any = job.hosts.empty() ? job.unknownHost : job.hosts.front();
  const auto& host = own != nullptr ? *own : any;
  auto gpus = loggedGpusOf(job, host);
  const auto hosts = std::max(run.hosts.size(), run.hosts.empty() ? job.hosts.size() : 1);
  if (hosts == 0 || mismatchOf(job, gpus, node)) return std::nullopt;
  // Without the library's lines, a run with fewer ranks than GPUs is taken to use the first ones.
  for (const auto* gpu : gpus.empty() ? node.inOrder(DeviceKind::Gpu) : std::vector<const Device*>()) {
    if (gpu->id && gpus.size() * hosts < run.ranks) gpus.push_back(*gpu->id);
  }
  try {
    const auto plan =
        planJob(subjectLike(job, host, gpus, node, release), static_cast<int>(hosts), PlanDepth::Bandwidth);
    if (plan.isLoneGpu()) return std::nullopt;
    return ModelledBandwidth{run.collective == "all_reduce" ? plan.allReduce : plan.sustainedBusBandwidth(),
                             "the plan for " + name, plan.isCertain()};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace topo
