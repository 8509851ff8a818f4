// What went wrong while a job started.
#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/job/job_finding.hpp"
#include "topo/job/log_line.hpp"
#include "topo/loader/release.hpp"

namespace topo {
namespace {

void checkFile(const JobLog& job, JobFindings& findings) {
  // Every job tries the default path, and few hosts have a file there.
  const auto hosts = hostsWhere(job, [](const HostLog& host) {
    const auto* line = host.signOf(Sign::FileNotOpened);
    return line != nullptr &&
           (host.settings.contains("NCCL_TOPO_FILE") || !contains(line->text, Release().defaultTopologyPath));
  });
  if (hosts.empty()) return;
  const auto& evidence = *hosts.front()->signOf(Sign::FileNotOpened);
  findings
      .add(Rule::JobFileNotOpened, hosts, evidence,
           "the topology file {} could not be opened, and the job went on without it",
           wordAfter(evidence.text, "topology file "))
      .note("likely cause: the path is wrong, or the file is not mounted in the container")
      .advise("correct NCCL_TOPO_FILE; `topo plan FILE --against live` shows what the file is worth");
}

void checkUnfinished(const JobLog& job, bool hasFailed, JobFindings& findings) {
  const auto hosts = hostsWhere(job, [](const HostLog& host) { return !host.unfinishedRanks.empty(); });
  if (hosts.empty() || job.dropsLines) return;
  std::vector<std::string> ranks;
  for (const auto* host : hosts) {
    for (const auto& [rank, evidence] : host->unfinishedRanks) ranks.push_back(std::to_string(rank));
  }
  std::ranges::sort(ranks, naturalLess);
  auto& finding = findings.add(
      Rule::JobRanksStalled, hosts, hosts.front()->unfinishedRanks.begin()->second,
      "{} began to set up a communicator and {}: {}", counted(ranks.size(), "rank"),
      job.showsEnd || hasFailed ? "never finished" : "had not finished where the log ends", listed(ranks, 8));
  if (hasFailed) {
    finding.note("that follows from the first error").severity = Severity::Note;
    return;
  }
  std::set<int> begun;
  const auto& first = hosts.front()->largest;
  for (const auto& host : job.hosts) {
    if (host.largest.id == first.id && host.largest.ranks == first.ranks)
      begun.insert(host.largest.ownRanks.begin(), host.largest.ownRanks.end());
  }
  constexpr std::size_t kMostNamedRanks = 8;
  std::vector<std::string> absent;
  for (int rank = 0; rank < first.ranks && absent.size() < kMostNamedRanks; ++rank) {
    if (!begun.contains(rank)) absent.push_back(std::to_string(rank));
  }
  if (!absent.empty())
    finding.note(
        "all ranks wait for each other, and this log has no start of {}, from rank {}",
        counted(static_cast<std::size_t>(
                    *first.ranks - std::distance(begun.lower_bound(0), begun.lower_bound(*first.ranks))),
                "other"),
        fmt::join(absent, ", "));
  if (!absent.empty()) finding.advise("look at what those ranks printed last");
  if (absent.empty() && !hosts.front()->isAlone())
    finding.advise("check NCCL_SOCKET_IFNAME and the firewall between the hosts");
  if (!job.showsEnd) finding.note("a log that was cut short looks the same").severity = Severity::Note;
}

void checkSingleRanks(const JobLog& job, JobFindings& findings) {
  std::size_t processes = 0;
  for (const auto& host : job.hosts) {
    if (host.largest.ranks > 1) return;
    processes += host.singleRankProcesses.size();
  }
  if (processes < 2) return;
  const auto hosts = hostsWhere(job, [](const HostLog& host) { return !host.singleRankProcesses.empty(); });
  findings
      .add(Rule::JobSingleRanks, hosts, *hosts.front()->signOf(Sign::SingleRank),
           "{} processes each made a communicator of one rank, so none talks to another", processes)
      .note(
          "likely cause: the program was built without MPI, or the launcher's rank and world size did not "
          "reach it")
      .note("cost: a benchmark measures nothing, and each process trains alone")
      .advise("build nccl-tests with MPI=1, or check the launcher's --mpi and WORLD_SIZE");
}

}  // namespace

void checkStart(const JobLog& job, bool hasFailed, JobFindings& findings) {
  checkFile(job, findings);
  checkUnfinished(job, hasFailed, findings);
  checkSingleRanks(job, findings);
}

}  // namespace topo
