// How the ranks of a job are connected.
#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {
namespace {

/// A likely cause and its cure. Hosts that share one share a finding.
struct Cause {
  std::string cause;
  std::string cure;
  Severity severity = Severity::Warning;

  friend auto operator<=>(const Cause&, const Cause&) = default;
};

HostsBy<Cause> byCause(const HostSet& hosts, Cause (*causeOf)(const HostLog&)) {
  HostsBy<Cause> groups;
  for (const auto* host : hosts) groups.add(causeOf(*host), host);
  return groups;
}

std::size_t totalOf(const HostSet& hosts, const auto& count) {
  std::size_t total = 0;
  for (const auto* host : hosts) total += count(host->connections);
  return total;
}

void explain(Finding& finding, const Cause& cause, std::string_view cost) {
  finding.severity = cause.severity;
  finding.note("likely cause: {}", cause.cause).note("cost: {}", cost).advise(cause.cure);
}

bool isOn(const HostLog& host, const std::string& variable) {
  return host.settingOf(variable).value_or("0") != "0";
}

Cause causeOfSockets(const HostLog& host) {
  if (host.signs.contains(Sign::PluginOverTcp))
    return {"libfabric has chosen its tcp provider, and not efa or cxi",
            "see that `fi_info -p efa` or `-p cxi` finds the devices inside the job, and check FI_PROVIDER"};
  if (host.networks.contains("FastSocket"))
    return {"the plugin FastSocket sends over TCP", "on hosts that have RDMA, remove the plugin"};
  if (isOn(host, "NCCL_IB_DISABLE")) return {"NCCL_IB_DISABLE is set", "unset it"};
  if (lowerCase(host.settingOf("NCCL_NET").value_or("")) == "socket")
    return {"NCCL_NET is Socket", "unset it"};
  if (host.signOf(Sign::NoVerbsLibrary) != nullptr)
    return {"libibverbs is missing", "install rdma-core's libraries in the job's image"};
  if (!host.rdmaDevices.names.empty())
    return {"RDMA devices were found, so NCCL_NET is probably Socket, which the library never logs",
            "unset it"};
  const bool foundNone = host.signOf(Sign::NoRdmaDevice) != nullptr ||
                         (!host.rdmaDevices.processes.empty() && host.rdmaDevices.names.empty());
  if (const auto wanted = host.settingOf("NCCL_IB_HCA"); wanted && foundNone)
    return {fmt::format("NCCL_IB_HCA={} matches no port that is up", *wanted),
            "compare it with `topo detect --format matrix` on the host"};
  const std::string cure =
      "run `topo check` inside the job; a container needs /dev/infiniband and the adapter's verbs provider";
  const std::string plugin =
      host.signOf(Sign::NoPlugin) != nullptr ? ", and no network plugin, which EFA and Slingshot need" : "";
  if (foundNone) return {"the library found no RDMA device" + plugin, cure};
  return {"the log shows no RDMA device" + plugin, cure};
}

void checkSockets(const JobLog& job, JobFindings& findings) {
  const auto hosts = hostsWhere(job, [](const HostLog& host) {
    return host.connections.sockets || (host.largest.hosts > 1 && host.usesOnlySockets());
  });
  for (const auto& [cause, alike] : byCause(hosts, causeOfSockets)) {
    const auto& first = *alike.front();
    const auto& evidence =
        first.connections.sockets ? first.connections.sockets.first : first.networks.at("Socket");
    const auto* ring = first.slowestRing();
    explain(
        findings.add(Rule::JobOverSockets, alike, evidence,
                     "the job's network traffic goes over TCP sockets, not RDMA"),
        *cause,
        "the CPU copies all of it" + (ring != nullptr ? fmt::format("; the library expects at most {} GB/s",
                                                                    formatNumber(ring->first.bandwidth()))
                                                      : ""));
  }
}

/// A single line that lacks what the others have may have lost its end.
bool lacksGpuDirect(const HostLog& host) {
  const auto& all = host.connections;
  return all.staged() > 1 || (all.staged() == 1 && all.direct() == 0);
}

Cause causeOfStaging(const HostLog& host) {
  const auto& all = host.connections;
  if (all.stagedReceives.count <= 1 && all.directReceives)
    return {"only sends lack it, which is the default where reading a GPU over PCIe is slow",
            "measure whether NCCL_NET_GDR_READ=1 is faster", Severity::Note};
  if (const auto* line = host.signOf(Sign::GpuDirectUnsupported);
      line != nullptr && !contains(line->text, "NET/IB"))
    return {"the network plugin offers no GPUDirect on these devices",
            "see what the plugin logs of it under NCCL_DEBUG_SUBSYS=NET, and run `topo check` on the host"};
  if (host.signOf(Sign::GpuDirectUnsupported) != nullptr)
    return {"the kernel offers neither a peer-memory module nor DMA-BUF, or the GPU has no GPUDirect",
            "load the module; `topo check` on the host says which is missing"};
  if (const auto level = host.settingOf("NCCL_NET_GDR_LEVEL"))
    return {"NCCL_NET_GDR_LEVEL is " + *level, "unset it, or raise it"};
  const auto* ring = host.slowestRing();
  if ((ring != nullptr && ring->first.passesCpuToNics) || all.direct() > 0)
    return {"those NICs are reached through a CPU, which is too far by default",
            "`topo plan` on the host shows the paths; measure whether NCCL_NET_GDR_LEVEL=PHB is faster"};
  return {
      "no peer-memory module, or NICs that are too far from the GPUs; NCCL_DEBUG_SUBSYS=INIT,NET,GRAPH tells "
      "which",
      "run `topo check` and `topo plan live` on the host"};
}

void checkGpuDirect(const JobLog& job, JobFindings& findings) {
  for (const auto& [cause, alike] : byCause(hostsWhere(job, lacksGpuDirect), causeOfStaging)) {
    const auto& first = alike.front()->connections;
    const auto staged = totalOf(alike, [](const Connections& each) { return each.staged(); });
    const auto direct = totalOf(alike, [](const Connections& each) { return each.direct(); });
    explain(findings.add(Rule::JobWithoutGpuDirect, alike,
                         (first.stagedReceives ? first.stagedReceives : first.stagedSends).first,
                         "{} {} lack GPUDirect", direct == 0 ? "all" : fmt::format("{} of", staged),
                         counted(staged + direct, "RDMA connection")),
            *cause, "their traffic is copied through host memory");
  }
}

bool linksEveryGpu(const LogTree& tree) {
  return std::ranges::any_of(tree,
                             [](const TreeEntry& entry) { return entry.kind == TreeEntry::Kind::GpuSwitch; });
}

Cause causeOfSharedMemory(const HostLog& host) {
  if (isOn(host, "NCCL_P2P_DISABLE"))
    return {"NCCL_P2P_DISABLE is set", "unset it, unless it works around a known fault"};
  if (host.settingOf("NCCL_P2P_LEVEL") == "LOC")
    return {"NCCL_P2P_LEVEL is LOC, which is also how releases to 2.22 log NCCL_P2P_DISABLE=1",
            "unset it, unless it works around a known fault"};
  if (const auto level = host.settingOf("NCCL_P2P_LEVEL"); level && level != "SYS")
    return {"NCCL_P2P_LEVEL is " + *level, "unset it, unless it was measured to be faster"};
  const std::string cure = "`topo check` on the host says whether P2P can work";
  if (host.largest.tree != nullptr && linksEveryGpu(*host.largest.tree))
    return {"P2P does not work, although an NVSwitch joins the GPUs", cure};
  if (host.signOf(Sign::P2pUnsupported) != nullptr)
    return {"the driver offers no P2P between them, as is normal on GeForce cards", cure, Severity::Note};
  return {host.connections.p2p ? "those GPUs are on different PCIe switches or sockets, where this is normal"
                               : "GPUs on different sockets, or cards without P2P, where this is normal; or "
                                 "ranks in containers that cannot see each other's GPU",
          cure, Severity::Note};
}

void checkSharedMemory(const JobLog& job, JobFindings& findings) {
  const auto hosts =
      hostsWhere(job, [](const HostLog& host) { return host.connections.sharedMemory.count > 0; });
  for (const auto& [cause, alike] : byCause(hosts, causeOfSharedMemory)) {
    const auto shared = totalOf(alike, [](const Connections& each) { return each.sharedMemory.count; });
    const auto p2p = totalOf(alike, [](const Connections& each) { return each.p2p.count; });
    explain(
        findings.add(Rule::JobThroughHostMemory, alike, alike.front()->connections.sharedMemory.first,
                     "{} {} within a host go through host memory, not P2P",
                     p2p == 0 ? "all" : fmt::format("{} of", shared), counted(shared + p2p, "connection")),
        *cause, "each such transfer crosses PCIe twice");
  }
}

void checkCollNet(const JobLog& job, JobFindings& findings) {
  const auto hosts = hostsWhere(job, [](const HostLog& host) {
    return host.signs.contains(Sign::CollNetFailed) || host.signs.contains(Sign::SharpFailed);
  });
  if (hosts.empty()) return;
  const auto* reason = hosts.front()->signOf(Sign::SharpFailed);
  findings
      .add(Rule::JobCollNetFailed, hosts,
           reason != nullptr ? *reason : *hosts.front()->signOf(Sign::CollNetFailed),
           "CollNet could not be set up, so the job runs without SHARP")
      .note("likely cause: the fabric's SHARP manager is not running, or has no room for this job")
      .note("cost: reductions run on the GPUs, and not in the switches")
      .advise("ask the fabric's operators, or unset NCCL_COLLNET_ENABLE");
}

}  // namespace

void checkTransports(const JobLog& job, JobFindings& findings) {
  checkSockets(job, findings);
  checkGpuDirect(job, findings);
  checkSharedMemory(job, findings);
  checkCollNet(job, findings);
}

}  // namespace topo
