#pragma once

#include <deque>
#include <string>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/job/job_log.hpp"

namespace topo {

/// A finding in a log, with the line that shows it and the hosts that have it.
struct JobFinding {
  Finding diagnostic;
  Evidence evidence;
  std::vector<std::string> hosts;
};

using HostSet = std::vector<const HostLog*>;

class JobFindings {
 public:
  template <class... Args>
  Finding& add(Rule rule, const HostSet& hosts, const Evidence& evidence, fmt::format_string<Args...> message,
               Args&&... args) {
    Findings made;
    auto& finding = all_.emplace_back(JobFinding{
        std::move(made.add(rule, {}, message, std::forward<Args>(args)...)), evidence, namesOf(hosts)});
    finding.diagnostic.position = {static_cast<int>(std::min<std::size_t>(evidence.line, INT32_MAX)), 1};
    return finding.diagnostic;
  }

  std::deque<JobFinding>& all() { return all_; }

  static std::vector<std::string> namesOf(const HostSet& hosts) {
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto* host : hosts) names.push_back(host->name);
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
void checkTransports(const JobLog& job, JobFindings& findings);
void checkStart(const JobLog& job, JobFindings& findings);
void checkOddHosts(const JobLog& job, JobFindings& findings);
void checkTrees(const JobLog& job, JobFindings& findings);

}  // namespace topo
