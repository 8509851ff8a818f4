#include <fmt/format.h>

#include "topo/job/communicators.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {

// What keeps a job below what its hosts could do: its settings, its cores, and the loss of NVLS.
namespace {

HostSet hostsWithSign(const JobLog& job, Sign sign) {
  return hostsWhere(job, [&](const HostLog& host) { return host.signs.contains(sign); });
}

const Evidence& lineOfSetting(const HostLog& host, const std::string& variable) {
  return host.settings.at(variable).begin()->second;
}

void checkChannelCap(const JobLog& job, const std::string& variable, JobFindings& findings) {
  // Where the log does not show the rings, only a cap that no server's rings fit under counts.
  constexpr int kFewChannels = 4;
  const auto hosts = hostsWhere(job, [&](const HostLog& host) {
    const auto cap = parseInteger(host.settingOf(variable).value_or(""));
    const auto* ring = host.slowestRing();
    if (!cap || host.largest.channels.value_or(*cap) > *cap || host.largest.ranks == 1) return false;
    return host.largest.channels.value_or(*cap) < (ring != nullptr ? ring->first.channels : kFewChannels + 1);
  });
  if (hosts.empty()) return;
  const auto& first = *hosts.front();
  const auto value = *first.settingOf(variable);
  const auto* ring = first.slowestRing();
  const int channels = std::max(first.largest.channels.value_or(parseInteger(value).value_or(0)), 1);
  auto& finding = findings.add(Rule::JobChannelsCapped, hosts, lineOfSetting(first, variable),
                               "{}={} leaves the job {}{}", variable, value, counted(channels, "channel"),
                               ring != nullptr ? fmt::format(" for its {} rings", ring->first.channels) : "");
  if (ring != nullptr)
    finding.note("cost: those carry {} GB/s, where all would carry {}",
                 formatNumber(channels * ring->first.speedInter), formatNumber(ring->first.bandwidth()));
  finding.advise("unset it, unless the job needs the GPUs' cores more than their links");
}

void checkProtocol(const JobLog& job, JobFindings& findings) {
  const auto leavesOnlyLl = [](const HostLog& host) {
    const auto value = lowerCase(host.settingOf("NCCL_PROTO").value_or(""));
    return value == "ll" || value == "^ll128,simple" || value == "^simple,ll128";
  };
  const auto hosts = hostsWhere(job, leavesOnlyLl);
  if (hosts.empty()) return;
  findings
      .add(Rule::JobSettingSlows, hosts, lineOfSetting(*hosts.front(), "NCCL_PROTO"),
           "NCCL_PROTO={} leaves the job only the protocol for small messages",
           *hosts.front()->settingOf("NCCL_PROTO"))
      .note("cost: LL carries half of a link's bandwidth at best")
      .advise("unset it");
}

void checkPortList(const JobLog& job, JobFindings& findings) {
  constexpr std::size_t kGpusForOnePort = 4;
  const auto portsOf = [](const HostLog& host) { return portNamesIn(host.rdmaDevices.names).size(); };
  const auto hosts = hostsWhere(job, [&](const HostLog& host) {
    return host.settingOf("NCCL_IB_HCA") && host.spansHosts() && !host.usesOnlySockets() &&
           portsOf(host) > 0 && host.gpus.size() >= kGpusForOnePort * portsOf(host);
  });
  if (hosts.empty()) return;
  const auto& first = *hosts.front();
  auto& finding = findings.add(Rule::JobSettingSlows, hosts, lineOfSetting(first, "NCCL_IB_HCA"),
                               "NCCL_IB_HCA={} leaves {} for {}", *first.settingOf("NCCL_IB_HCA"),
                               counted(portsOf(first), "port"), counted(first.gpus.size(), "GPU"));
  finding.advise("list all of the host's ports for jobs; --against a node shows which it has");
  // Many servers have no more than one port for four GPUs.
  if (first.gpus.size() < 2 * kGpusForOnePort * portsOf(first)) finding.severity = Severity::Note;
}

void checkAffinity(const JobLog& job, JobFindings& findings) {
  const auto countOf = [](const HostSet& hosts, Sign sign) {
    std::size_t gpus = 0;
    // A rank tells its CPUs once for each communicator.
    for (const auto* host : hosts) gpus += std::min(host->signs.at(sign).count, host->processes.size());
    return gpus;
  };
  const auto report = [&](Sign sign, std::string_view ofOne, std::string_view ofSeveral,
                          std::string_view cost) {
    const auto hosts = hostsWithSign(job, sign);
    if (hosts.empty()) return;
    const auto ranks = countOf(hosts, sign);
    findings
        .add(Rule::JobRanksPinned, hosts, *hosts.front()->signOf(sign), "{} {}", counted(ranks, "rank"),
             ranks > 1 ? ofSeveral : ofOne)
        .note("cost: {}", cost)
        .advise(
            "turn the launcher's binding off, as with --bind-to none or --cpu-bind=none, and start the "
            "program with `topo bind --`");
  };
  report(Sign::OneCore, "is confined to one core", "are each confined to one core",
         "the library's threads for the network share that core with the program");
  report(Sign::OtherSocket, "runs on no core near its GPU", "run on no core near their GPUs",
         "their work on the GPU and the NIC crosses between sockets");
}

void checkNvls(const JobLog& job, JobFindings& findings) {
  constexpr std::string_view kCost = "cost: a large all-reduce within a host is about a quarter slower";
  constexpr const char* kCure = "reset the GPUs there, and restart the fabric manager";
  if (const auto hosts = hostsWithSign(job, Sign::NvlsGivenUp); !hosts.empty())
    findings
        .add(Rule::JobNvlsLost, hosts, *hosts.front()->signOf(Sign::NvlsGivenUp),
             "NVLS could not be set up, and the job went on without it")
        .note("{}", kCost)
        .advise(kCure);
  for (const auto& communicator : hostsByCommunicator(job)) {
    HostSet lacking;
    std::ranges::copy_if(communicator, std::back_inserter(lacking),
                         [](const HostLog* host) { return host->signs.contains(Sign::NvlsUnavailable); });
    const auto hasOnlyNvls = [](const HostLog* host) {
      return host->signs.contains(Sign::NvlsAvailable) && !host->signs.contains(Sign::NvlsUnavailable);
    };
    if (lacking.empty() || std::ranges::none_of(communicator, hasOnlyNvls)) continue;
    findings
        .addNaming(Rule::JobNvlsLost, lacking, *lacking.front()->signOf(Sign::NvlsUnavailable),
                   "NVLS is not available on {}, unlike on the other hosts", rangeOf(lacking))
        .note("{}", kCost)
        .advise(kCure);
  }
}

}  // namespace

void checkLimits(const JobLog& job, JobFindings& findings) {
  for (const char* variable : {"NCCL_MAX_NCHANNELS", "NCCL_MAX_CTAS"})
    checkChannelCap(job, variable, findings);
  checkProtocol(job, findings);
  checkPortList(job, findings);
  checkAffinity(job, findings);
  checkNvls(job, findings);
}

}  // namespace topo
