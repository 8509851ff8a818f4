// Whether the hosts of a job agree on their release and settings.
#include <algorithm>
#include <map>
#include "topo/base/text.hpp"
#include "topo/job/communicators.hpp"

namespace topo {
namespace {

/// Returns whether it has found any.
bool checkVersions(const HostSet& communicator, JobFindings& findings) {
  HostsBy<std::string> poll;
  for (const auto* host : communicator) {
    for (const auto& [version, evidence] : host->versions) poll.add(version, host);
  }
  if (poll.size() < 2) return false;
  const auto& usual = *poll.commonest().key;
  for (const auto& [version, hosts] : poll) {
    if (*version == usual) continue;
    findings
        .addNaming(Rule::JobVersionsDiffer, hosts, hosts.front()->versions.at(*version),
                   "{} {} release {}, and the other hosts {}", rangeOf(hosts),
                   hosts.size() > 1 ? "run" : "runs", *version, usual)
        .note("cost: the job may stop or hang while it connects")
        .advise("use one image or environment on every host");
  }
  return true;
}

/// These name what is particular to a host.
bool mayDifferByHost(std::string_view variable) {
  return contains(variable, "_FILE") || variable.ends_with("_IFNAME") || variable.ends_with("_HCA") ||
         variable.ends_with("ID") || variable.ends_with("_GID_INDEX") || variable.ends_with("_ADDR");
}

/// The library logs a variable when it reads it, and some it reads only on the first rank.
void noteIfOnSomeHosts(const std::string& variable, const HostSet& having, const HostSet& communicator,
                       JobFindings& findings) {
  HostSet lacking;
  std::ranges::copy_if(communicator, std::back_inserter(lacking), [&](const HostLog* host) {
    return host->largest.isComplete && !host->settings.contains(variable);
  });
  if (lacking.empty() || (having.size() == 1 && having.front()->largest.ownRanks.contains(0))) return;
  const auto& [value, evidence] = *having.front()->settings.at(variable).begin();
  findings
      .addNaming(Rule::JobSettingsDiffer, having.size() < lacking.size() ? having : lacking, evidence,
                 "{} is {} on {}, and not logged on {}", variable, value, rangeOf(having), rangeOf(lacking))
      .advise("if it is not set there, export it to every host")
      .severity = Severity::Note;
}

void checkSettings(const HostSet& communicator, JobFindings& findings) {
  std::map<std::string, HostsBy<std::string>> polls;
  for (const auto* host : communicator) {
    for (const auto& [variable, values] : host->settings) {
      if (values.size() == 1 && !mayDifferByHost(variable)) polls[variable].add(values.begin()->first, host);
    }
  }
  for (const auto& [variable, poll] : polls) {
    const auto& usual = *poll.commonest().key;
    HostSet odd;
    for (const auto& [value, hosts] : poll) {
      if (*value != usual) odd.insert(odd.end(), hosts.begin(), hosts.end());
    }
    if (odd.empty()) {
      noteIfOnSomeHosts(variable, poll.commonest().hosts, communicator, findings);
      continue;
    }
    const auto& [value, evidence] = *odd.front()->settings.at(variable).begin();
    findings
        .addNaming(Rule::JobSettingsDiffer, odd, evidence, "{} is {}{} on {}, and {} on {}", variable, value,
                   poll.size() > 2 ? " or another value" : "", rangeOf(odd), usual,
                   rangeOf(poll.commonest().hosts))
        .advise("export it to every host, and compare their nccl.conf");
  }
}

}  // namespace

void checkOddHosts(const JobLog& job, JobFindings& findings) {
  const auto refused =
      hostsWhere(job, [](const HostLog& host) { return host.signs.contains(Sign::VersionMismatch); });
  if (!refused.empty())
    findings
        .add(Rule::JobVersionsDiffer, refused, *refused.front()->signOf(Sign::VersionMismatch),
             "the ranks run different releases, and the library refuses that")
        .advise("use one image or environment on every host")
        .severity = Severity::Error;
  bool hasSaidVersions = !refused.empty();
  for (const auto& communicator : hostsByCommunicator(job)) {
    compareHardware(job, communicator, findings);
    hasSaidVersions = checkVersions(communicator, findings) || hasSaidVersions;
    checkSettings(communicator, findings);
  }
  if (job.versions.size() < 2 || hasSaidVersions) return;
  const auto versions = keysOf(job.versions);
  findings
      .add(Rule::JobVersionsDiffer, {}, job.versions.rbegin()->second, "the log has the releases {}",
           listed(versions))
      .note("it does not show that they share a communicator, so it may hold several jobs")
      .severity = Severity::Note;
}

}  // namespace topo
