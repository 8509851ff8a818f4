#include <fmt/format.h>

#include "topo/base/ip_address.hpp"
#include "topo/job/blame.hpp"
#include "topo/job/communicators.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {

// A failure that only the program or its launcher tells of.
namespace {

using Kind = ProgramFailure::Kind;

class Witnesses {
 public:
  Witnesses(const JobLog& job, Kind kind) {
    for (const auto& host : job.hosts) {
      for (const int rank : host.largest.ownRanks) {
        const auto [entry, isNew] = hostOfRank.try_emplace(rank, &host);
        if (!isNew) entry->second = nullptr;
      }
    }
    const PeerDirectory peers(job);
    for (const auto& failure : job.failures) {
      if (failure.kind != kind) continue;
      const auto known = failure.rank ? hostOfRank.find(*failure.rank) : hostOfRank.end();
      const auto name = known != hostOfRank.end() && known->second != nullptr ? known->second->name
                                                                              : peers.nameOf(failure.host);
      // A launcher tells of one end in several lines, of which only one may say where.
      if (first == nullptr ||
          (firstHost.empty() && !first->rank && !name.empty() && !failure.evidence.text.empty()))
        std::tie(first, firstHost) = std::pair(&failure, name);
      if (failure.rank) ranks.insert(*failure.rank);
      if (const auto* host = job.hostNamed(name)) hosts.insert(host);
    }
  }

  /// `rank 3 on gpu002`, as far as the log shows it.
  std::string describeFirst() const {
    return (first->rank ? fmt::format("rank {}", *first->rank) : "a process") +
           (firstHost.empty() ? "" : " on " + firstHost);
  }

  /// Whether one file shows that its first came before the other's.
  bool comesBefore(const Witnesses& other) const {
    return first != nullptr && other.first != nullptr && first->evidence.file == other.first->evidence.file &&
           first->evidence.line < other.first->evidence.line;
  }

  std::map<int, const HostLog*> hostOfRank;  ///< of the whole job; null where several hosts have a rank
  const ProgramFailure* first = nullptr;
  std::string firstHost;
  std::set<int> ranks;
  std::set<const HostLog*> hosts;
};

/// The ranks that have not timed out, if most have and those few share a host.
std::vector<int> silentRanksOfOneHost(const Witnesses& waiting) {
  std::vector<int> silent;
  std::set<const HostLog*> hosts;
  for (const auto& [rank, host] : waiting.hostOfRank) {
    if (waiting.ranks.contains(rank)) continue;
    silent.push_back(rank);
    hosts.insert(host);
  }
  const bool areFew =
      hosts.size() == 1 && !hosts.contains(nullptr) && 3 * silent.size() <= waiting.ranks.size();
  return areFew ? silent : std::vector<int>();
}

/// Those that time out have waited. If only a few have not, they are the ones that the others waited for.
Finding& reportTimeout(const JobLog& job, const Witnesses& waiting, JobFindings& findings) {
  const auto silent = hostsWhere(job, [&](const HostLog& host) {
    return !host.largest.ownRanks.empty() && !waiting.hosts.contains(&host);
  });
  const bool areFewSilent =
      !silent.empty() && waiting.hosts.size() > 1 && 2 * silent.size() <= waiting.hosts.size();
  auto blamed = areFewSilent ? silent : HostSet(waiting.hosts.begin(), waiting.hosts.end());
  const auto silentRanks = areFewSilent ? std::vector<int>() : silentRanksOfOneHost(waiting);
  if (!silentRanks.empty()) blamed = {waiting.hostOfRank.at(silentRanks.front())};
  auto& finding =
      findings.addNaming(Rule::JobFailed, blamed, waiting.first->evidence, "{} gave up waiting for {}",
                         waiting.describeFirst(), waiting.first->what);
  if (waiting.ranks.size() > 1) finding.note("so did {}", counted(waiting.ranks.size() - 1, "more rank"));
  if (areFewSilent)
    finding.note("no rank on {} did, so the others have probably waited for that", rangeOf(silent));
  if (!silentRanks.empty())
    finding.note("rank{} {} on {} did not, so the others have probably waited for that",
                 silentRanks.size() > 1 ? "s" : "", fmt::join(silentRanks, ", "), rangeOf(blamed));
  return finding.advise(
      "look for a rank that printed an error first, or that called another collective; "
      "TORCH_NCCL_TRACE_BUFFER_SIZE=2000 records which");
}

Finding& reportEnd(const Witnesses& ended, JobFindings& findings) {
  const auto& first = *ended.first;
  auto& finding =
      first.kind == Kind::LibraryError
          ? findings
                .addNaming(Rule::JobFailed, {}, first.evidence, "{} failed: the library returned \"{}\"",
                           ended.describeFirst(), first.what)
                .advise("run the job with NCCL_DEBUG=INFO on every rank, so that the library tells the cause")
          : findings
                .addNaming(Rule::JobFailed, {}, first.evidence, "{} ended badly{}", ended.describeFirst(),
                           first.what.empty() ? "" : ": " + first.what)
                .advise(
                    "the library has told of no fault, so look at what the program printed last, and at "
                    "`dmesg` there");
  // What fails on most hosts is the program's own fault.
  const bool isOfMost =
      first.kind == Kind::Crash && ended.hosts.size() > 1 && 2 * ended.ranks.size() > ended.hostOfRank.size();
  if (isOfMost) finding.note("so did {}", counted(ended.ranks.size() - 1, "more rank"));
  if (!isOfMost && !first.blamesOthers && !ended.firstHost.empty() && !IpAddress::parse(ended.firstHost))
    findings.all().back().hosts = {ended.firstHost};
  return finding;
}

}  // namespace

std::optional<std::string> hostOfFirstCrash(const JobLog& job) {
  const Witnesses crashed(job, Kind::Crash);
  // A process may crash as it is torn down.
  const bool isLate = Witnesses(job, Kind::Timeout).comesBefore(crashed) ||
                      Witnesses(job, Kind::LibraryError).comesBefore(crashed);
  return crashed.first != nullptr && !isLate ? std::optional(crashed.firstHost) : std::nullopt;
}

void reportProgramFailure(const JobLog& job, bool hasCause, JobFindings& findings) {
  std::vector order{Kind::LibraryError, Kind::Timeout, Kind::Crash, Kind::Exit};
  const Witnesses exited(job, Kind::Exit);
  if (exited.comesBefore(Witnesses(job, Kind::Timeout)) && !exited.firstHost.empty() &&
      !exited.first->blamesOthers)
    order = {Kind::LibraryError, Kind::Exit, Kind::Timeout};
  if (hostOfFirstCrash(job)) order = {Kind::Crash, Kind::Timeout};
  for (const auto kind : order) {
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
