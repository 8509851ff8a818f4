#include <fmt/format.h>

#include "topo/job/communicators.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {

// A failure that only the program or its launcher tells of.
namespace {

using Kind = ProgramFailure::Kind;

class Witnesses {
 public:
  Witnesses(const JobLog& job, Kind kind) {
    std::map<int, const HostLog*> hostOfRank;
    for (const auto& host : job.hosts) {
      for (const int rank : host.largest.ownRanks) {
        const auto [entry, isNew] = hostOfRank.try_emplace(rank, &host);
        if (!isNew) entry->second = nullptr;
      }
    }
    for (const auto& failure : job.failures) {
      if (failure.kind != kind) continue;
      const auto* host = failure.rank ? hostOfRank[*failure.rank] : job.hostNamed(failure.host);
      if (first == nullptr) std::tie(first, firstHost) = std::pair(&failure, host);
      if (failure.rank) ranks.insert(*failure.rank);
      if (host != nullptr) hosts.insert(host);
    }
  }

  /// `rank 3 on gpu002`, as far as the log shows it.
  std::string describeFirst() const {
    const auto name = firstHost != nullptr ? firstHost->name : first->host;
    return (first->rank ? fmt::format("rank {}", *first->rank) : "a process") +
           (name.empty() ? "" : " on " + name);
  }

  const ProgramFailure* first = nullptr;
  const HostLog* firstHost = nullptr;
  std::set<int> ranks;
  std::set<const HostLog*> hosts;
};

/// Those that time out have waited. If only a few have not, they are the ones that the others waited for.
Finding& reportTimeout(const JobLog& job, const Witnesses& waiting, JobFindings& findings) {
  const auto silent = hostsWhere(job, [&](const HostLog& host) {
    return !host.largest.ownRanks.empty() && !waiting.hosts.contains(&host);
  });
  const bool areFewSilent =
      !silent.empty() && waiting.hosts.size() > 1 && 2 * silent.size() <= waiting.hosts.size();
  auto blamed = areFewSilent ? silent : HostSet(waiting.hosts.begin(), waiting.hosts.end());
  auto& finding =
      findings.addNaming(Rule::JobFailed, blamed, waiting.first->evidence, "{} gave up waiting for {}",
                         waiting.describeFirst(), waiting.first->what);
  if (waiting.ranks.size() > 1) finding.note("so did {}", counted(waiting.ranks.size() - 1, "more rank"));
  if (areFewSilent)
    finding.note("no rank on {} did, so the others have probably waited for that", rangeOf(silent));
  return finding.advise(
      "look for a rank that printed an error first, or that called another collective; "
      "TORCH_NCCL_TRACE_BUFFER_SIZE=2000 records which");
}

Finding& reportEnd(const Witnesses& ended, JobFindings& findings) {
  const auto& first = *ended.first;
  const auto hosts = ended.firstHost != nullptr ? HostSet{ended.firstHost} : HostSet();
  if (first.kind == Kind::LibraryError)
    return findings
        .addNaming(Rule::JobFailed, hosts, first.evidence, "{} failed: the library returned \"{}\"",
                   ended.describeFirst(), first.what)
        .advise("run the job with NCCL_DEBUG=INFO on every rank, so that the library tells the cause");
  return findings
      .addNaming(Rule::JobFailed, hosts, first.evidence, "{} ended badly{}", ended.describeFirst(),
                 first.what.empty() ? "" : ": " + first.what)
      .advise("the library has told of no fault, so look at what the program printed last");
}

}  // namespace

void reportProgramFailure(const JobLog& job, bool hasCause, JobFindings& findings) {
  for (const auto kind : {Kind::LibraryError, Kind::Timeout, Kind::Exit}) {
    const Witnesses witnesses(job, kind);
    // Once there is a cause, only the ranks that waited are news.
    if (witnesses.first == nullptr || (hasCause && kind != Kind::Timeout)) continue;
    auto& finding =
        kind == Kind::Timeout ? reportTimeout(job, witnesses, findings) : reportEnd(witnesses, findings);
    if (std::exchange(hasCause, true))
      finding.note("that follows from the first error").advise("").severity = Severity::Note;
  }
}

}  // namespace topo
