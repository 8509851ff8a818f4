#pragma once

#include <deque>
#include <string>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/job/job_log.hpp"

namespace topo {

/// A finding in a log, with the line that shows it and the hosts that have it.
struct JobFinding {
  Finding diagnostic;
  Evidence evidence;
  std::vector<std::string> hosts;
  bool namesHosts = false;   ///< its sentence says which they are
  bool blamesHosts = false;  ///< they are to be looked at even if they are all of the job's
};

using HostSet = std::vector<const HostLog*>;
/// The hosts that show a value, by that value.
template <class Value>
using HostsBy = HostGroups<Value, const HostLog*>;

class JobFindings {
 public:
  template <class... Args>
  Finding& add(Rule rule, const HostSet& hosts, const Evidence& evidence, fmt::format_string<Args...> message,
               Args&&... args) {
    auto& finding = all_.emplace_back(JobFinding{
        findingOf(rule, {}, Sentence(message, std::forward<Args>(args)...)), evidence, namesOf(hosts)});
    finding.diagnostic.position = {static_cast<int>(std::min<std::size_t>(evidence.line, INT32_MAX)), 1};
    return finding.diagnostic;
  }

  /// For a sentence that says which hosts it is about.
  template <class... Args>
  Finding& addNaming(Rule rule, const HostSet& hosts, const Evidence& evidence,
                     fmt::format_string<Args...> message, Args&&... args) {
    auto& finding = add(rule, hosts, evidence, message, std::forward<Args>(args)...);
    all_.back().namesHosts = true;
    return finding;
  }

  std::deque<JobFinding>& all() { return all_; }

  static std::vector<std::string> namesOf(const HostSet& hosts) {
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto* host : hosts) {
      if (!host->name.empty()) names.push_back(host->name);
    }
    return names;
  }

 private:
  std::deque<JobFinding> all_;
};

/// The hosts of a log for which something holds.
HostSet hostsWhere(const JobLog& job, const auto& holds) {
  HostSet hosts;
  for (const auto& host : job.hosts) {
    if (holds(host)) hosts.push_back(&host);
  }
  return hosts;
}

// The diagnoses, a file for each family.
/// It comes first, and adds the failures in the order of their causes. Returns whether the job has failed.
bool checkFailures(const JobLog& job, JobFindings& findings);
/// Nothing unless a process or a host has failed by itself before the library did; empty if the log does not
/// say where.
std::optional<std::string> hostOfFirstCrash(const JobLog& job);
/// Of many runs of a test, those that have not finished may have one host in common. Returns whether they do.
bool checkUnfinishedRuns(const JobLog& job, JobFindings& findings);
/// Adds the program's own word of its failure, which is only a note where the library has told the cause.
void reportProgramFailure(const JobLog& job, bool hasCause, JobFindings& findings);
void checkTransports(const JobLog& job, JobFindings& findings);
void checkStart(const JobLog& job, bool hasFailed, JobFindings& findings);
void checkLimits(const JobLog& job, JobFindings& findings);
void checkOddHosts(const JobLog& job, JobFindings& findings);
void checkTrees(const JobLog& job, JobFindings& findings);

}  // namespace topo
