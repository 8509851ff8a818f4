#include <fmt/format.h>

#include "topo/base/ip_address.hpp"
#include "topo/fleet/host_range.hpp"
#include "topo/job/blame.hpp"
#include "topo/job/communicators.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {

// The library's warnings, and which of them ended the job first.
namespace {

using Role = KnownWarning::Role;

/// The warnings of one kind, over all hosts.
struct WarningGroup {
  HostSet hosts{};  ///< by their first lines
  LoggedWarning warning{};
  std::vector<Complaint> complaints{};

  bool has(Role role) const { return warning.known != nullptr && warning.known->role == role; }
  /// Whether it ended a rank by itself.
  bool isFatal() const {
    if (has(Role::Harmless) || has(Role::Slows)) return false;
    return has(Role::Stops) || has(Role::OfTransfer) || warning.hasEndedRank ||
           warning.level == LogLine::Level::Fatal;
  }
};

/// Files that are read one after another may have been written side by side, so times count where all lines
/// have them.
bool comesBefore(const Evidence& one, const Evidence& other, bool byTime) {
  return byTime && one.time != other.time ? one.time < other.time : one.order < other.order;
}

std::vector<WarningGroup> groupWarnings(const JobLog& job) {
  struct Own {
    const HostLog* host;
    const std::string* shape;
    const LoggedWarning* warning;
  };
  std::vector<Own> all;
  const auto addAll = [&](const HostLog& host) {
    for (const auto& [shape, warning] : host.warnings) all.push_back({&host, &shape, &warning});
  };
  std::ranges::for_each(job.hosts, addAll);
  const bool byTime = !all.empty() && std::ranges::none_of(all, [](const Own& each) {
    return each.warning->lines.first.time.empty();
  });
  std::ranges::stable_sort(all, [&](const Own& a, const Own& b) {
    return comesBefore(a.warning->lines.first, b.warning->lines.first, byTime);
  });
  addAll(job.unknownHost);

  const PeerDirectory peers(job);
  std::vector<WarningGroup> groups;
  std::map<std::string_view, std::size_t> places;
  for (const auto& [host, shape, warning] : all) {
    const auto [place, isNew] = places.try_emplace(*shape, groups.size());
    auto& group = isNew ? groups.emplace_back(WarningGroup{.warning = *warning}) : groups[place->second];
    group.warning.hasEndedRank = group.warning.hasEndedRank || warning->hasEndedRank;
    group.warning.hasReturnedError = group.warning.hasReturnedError || warning->hasReturnedError;
    // What the program quotes, the library has usually said itself.
    if (!isNew && host == &job.unknownHost) continue;
    const auto* named = warning->ranks.empty() ? nullptr : job.hostOfRank(*warning->ranks.begin());
    group.hosts.push_back(named != nullptr ? named : host);
    peers.addComplaints(*group.hosts.back(), *warning, group.complaints);
  }
  return groups;
}

std::optional<IpAddress> gidAfter(std::string_view message, std::initializer_list<const char*> labels) {
  for (const char* label : labels) {
    for (auto at = message.find(label); at != std::string_view::npos; at = message.find(label, at + 1)) {
      if (const auto address = IpAddress::parse(wordAfter(message.substr(at), label))) return address;
    }
  }
  return std::nullopt;
}

/// The log does not give a subnet's length, so the usual one is taken.
void noteSubnets(Finding& finding, std::string_view message) {
  const auto local = gidAfter(message, {"local GID ", "localGid "});
  const auto remote = gidAfter(message, {"remote GID ", "remoteGids ", "remoteGids"});
  if (!local || !remote || local->isZero() || remote->isZero()) return;
  const int length = local->isIpv4() ? 24 : 64;
  if (Subnet::around(*local, length) == Subnet::around(*remote, length)) return;
  const auto port = wordAfter(message, contains(message, " on dev ") ? " on dev " : " hca ");
  finding.note("the GID {}{} and its peer's {} seem to be on different subnets, which only a router joins",
               local->str(), port.empty() ? "" : fmt::format(" of {}", port), remote->str());
  if (contains(message, "ibv_modify_qp"))
    finding.advise(
        "if the hosts are cabled directly or their rails are not routed, these two ports share no network: "
        "check the cabling, "
        "and try NCCL_CROSS_NIC=0 or NCCL_IB_SUBNET_AWARE_ROUTING=1");
}

class FailureJudge {
 public:
  FailureJudge(const JobLog& job, JobFindings& findings)
      : job_(job), findings_(findings), groups_(groupWarnings(job)), crashedHost_(hostOfFirstCrash(job)) {}

  bool run() {
    const bool hasFailed = !job_.failures.empty() || std::ranges::any_of(groups_, &WarningGroup::isFatal);
    std::vector<const WarningGroup*> others;
    hasCause_ = checkUnfinishedRuns(job_, findings_);
    for (const auto& group : groups_) {
      if (isCause(group, hasFailed)) {
        report(group, Severity::Error);
        hasCause_ = true;
      } else {
        others.push_back(&group);
      }
    }
    if (crashedHost_) reportProgramFailure(job_, std::exchange(hasCause_, true), findings_);
    // Where no rank tells of a fault of its own, those that have lost a peer lead to it.
    for (const auto* group : others) {
      if (!group->has(Role::OfPeer)) continue;
      const bool hadCause = hasCause_;
      auto& finding = report(*group, !hasFailed ? Severity::Warning : Severity::Error);
      if (hadCause) finding.note("that follows from the first error").severity = Severity::Note;
      hasCause_ = hasCause_ || hasFailed;
    }
    if (!crashedHost_) reportProgramFailure(job_, hasCause_, findings_);
    reportRest(others);
    return hasFailed;
  }

 private:
  /// A rank that fails passes through several warnings, of which one that is known says the most.
  bool isExplained(const WarningGroup& group) const {
    return group.warning.known == nullptr && std::ranges::all_of(group.hosts, [&](const HostLog* host) {
             return std::ranges::any_of(host->warnings, [](const auto& each) {
               const auto& other = each.second;
               return other.known != nullptr && WarningGroup{.warning = other}.isFatal();
             });
           });
  }

  bool isCause(const WarningGroup& group, bool hasFailed) const {
    if (group.has(Role::OfPeer) || isExplained(group)) return false;
    // A peer that has failed by itself is why transfers to it fail.
    if (group.has(Role::OfTransfer) &&
        (hasCause_ || hasEndWithPortDown(group) || complainsOfCrashedHost(group)))
      return false;
    const bool isElsewhere = crashedHost_ && !crashedHost_->empty() &&
                             std::ranges::count(group.hosts, *crashedHost_, &HostLog::name) == 0;
    return group.isFatal() || (hasFailed && group.has(Role::MayStop) && !hasCause_ && !isElsewhere);
  }

  bool complainsOfCrashedHost(const WarningGroup& group) const {
    return crashedHost_ && std::ranges::count(group.complaints, *crashedHost_, &Complaint::peer) > 0;
  }

  /// The event may be logged after the transfers that it has failed.
  bool hasEndWithPortDown(const WarningGroup& transfers) const {
    const auto isEnd = [&](const HostLog* host) {
      return std::ranges::count(transfers.hosts, host) +
                 std::ranges::count(transfers.complaints, host->name, &Complaint::peer) >
             0;
    };
    return std::ranges::any_of(groups_, [&](const WarningGroup& other) {
      return other.warning.known != nullptr && other.warning.known->phrase == "port error" &&
             std::ranges::any_of(other.hosts, isEnd);
    });
  }

  Finding& report(const WarningGroup& group, Severity severity) {
    const auto& warning = group.warning;
    const auto& evidence = warning.lines.first;
    const auto meaning = warning.known != nullptr ? std::string(warning.known->meaning)
                                                  : "the library warns: " + warning.message;
    // An unknown warning may name a peer for any reason.
    const bool blamesPeer = !group.complaints.empty() && !group.has(Role::Stops) &&
                            (warning.known != nullptr || severity == Severity::Error);
    auto& finding = blamesPeer ? reportWithSuspects(group, meaning)
                               : findings_.add(Rule::JobLibraryWarning, group.hosts, evidence, "{}", meaning);
    if (warning.known != nullptr) finding.advise(std::string(warning.known->cure));
    if (warning.known == nullptr && warning.hasReturnedError) finding.note("the call then returned an error");
    if (warning.known == nullptr && severity != Severity::Note)
      finding.advise(
          "topo does not know this warning; look its words up in the library's troubleshooting guide");
    if (group.has(Role::OfTransfer)) noteSubnets(finding, warning.message);
    finding.severity = severity;
    return finding;
  }

  Finding& reportWithSuspects(const WarningGroup& group, const std::string& meaning) {
    auto suspects = findSuspects(group.complaints, group.has(Role::OfTransfer));
    std::erase(suspects, "");
    std::set<std::string> partners;
    std::set<std::string> ports;
    bool isComplainedOf = false;
    for (const auto& [reporter, peer, port] : group.complaints) {
      if (peer != suspects.front() && reporter != suspects.front()) continue;
      isComplainedOf = isComplainedOf || peer == suspects.front();
      partners.insert(peer == suspects.front() ? reporter : peer);
      if (!port.empty()) ports.insert(port);
    }
    partners.erase("");
    const auto others = foldHosts({partners.begin(), partners.end()}, kMostInSentence);
    auto& finding = findings_.addNaming(
        Rule::JobLibraryWarning, {}, group.warning.lines.first, "{}: {} {} {}{}", meaning, suspects.front(),
        isComplainedOf ? "did not answer" : "could not reach", others.empty() ? "a rank" : others,
        ports.empty() ? "" : " on " + listed({ports.begin(), ports.end()}));
    if (suspects.size() > 1) finding.note("the log does not tell which of {} is at fault", listed(suspects));
    if (partners.size() < group.hosts.size() && group.hosts.size() > 1)
      finding.note("in all, {} tell of such a failure", counted(group.hosts.size(), "host"));
    // An address that the log gives to no host is of no use in a list of hosts.
    std::erase_if(suspects, [](const std::string& name) { return IpAddress::parse(name).has_value(); });
    findings_.all().back().hosts = std::move(suspects);
    findings_.all().back().blamesHosts = true;
    return finding;
  }

  /// Without the lines around it, nothing says that an unknown warning was harmless.
  static bool mayMatter(const WarningGroup& group) {
    const auto lower = lowerCase(group.warning.message);
    return group.warning.hasReturnedError || group.warning.level == LogLine::Level::Attention ||
           contains(lower, "error") || contains(lower, "fail") ||
           std::ranges::none_of(group.hosts, &HostLog::hasInfoLines);
  }

  /// The lines that name the network say themselves whether the want of a library has mattered.
  static bool isToldElsewhere(const WarningGroup& group) {
    return group.warning.known != nullptr && group.warning.known->phrase == "libibverbs" &&
           std::ranges::all_of(group.hosts, [](const HostLog* host) { return !host->networks.empty(); });
  }

  void reportRest(const std::vector<const WarningGroup*>& groups) {
    constexpr std::size_t kMostUnknown = 10;
    std::size_t unknown = 0;
    Finding* lastUnknown = nullptr;
    for (const auto* group : groups) {
      const bool isUnknown = group->warning.known == nullptr;
      if (group->has(Role::OfPeer) || (isUnknown && unknown++ >= kMostUnknown)) continue;
      const bool isOfFailure = group->isFatal() || (isUnknown && isExplained(*group));
      const bool isHarmless =
          isUnknown ? !mayMatter(*group) : group->has(Role::Harmless) || isToldElsewhere(*group);
      auto& finding = report(*group, isOfFailure || isHarmless ? Severity::Note : Severity::Warning);
      if (isOfFailure) finding.note("that belongs to the failure above");
      if (isUnknown) lastUnknown = &finding;
    }
    if (unknown > kMostUnknown)
      lastUnknown->note("the log has {} of warning; search it for \"NCCL WARN\"",
                        counted(unknown - kMostUnknown, "more kind"));
  }

  static constexpr std::size_t kMostInSentence = 8;

  const JobLog& job_;
  JobFindings& findings_;
  std::vector<WarningGroup> groups_;
  std::optional<std::string> crashedHost_;
  bool hasCause_ = false;
};

}  // namespace

bool checkFailures(const JobLog& job, JobFindings& findings) {
  return FailureJudge(job, findings).run();
}

}  // namespace topo
