#include "topo/job/job_report.hpp"

#include <algorithm>
#include <tuple>

namespace topo {

namespace {

/// A log that could not be read is a subject of its own, since it may hold what explains the rest.
Assessment assessJob(const JobReport& report) {
  FindingCounts counts;
  for (const auto& finding : report.findings) counts.add(finding.diagnostic.severity);
  std::vector<Gap> gaps;
  for (const auto& blank : blanksIn(report.logs.job))
    gaps.push_back({Gap::Kind::NotLogged, std::string(blank.subject),
                    fmt::format("the log lacks the lines of NCCL_DEBUG_SUBSYS={}", blank.subsystem)});
  if (report.logs.job.dropsLines)
    gaps.push_back({Gap::Kind::NotLogged, "trees and unfinished ranks", "the launcher has folded lines"});
  Assessment assessment(counts, std::move(gaps));
  for (const auto& trouble : report.logs.troubles)
    assessment.add({{}, {{Gap::Kind::Unreadable, "a log", trouble, true}}});
  return assessment;
}

}  // namespace

JobReport diagnoseJob(ReadLogs logs, const LogOptions& options, Remarks& remarks) {
  JobReport report{std::move(logs)};
  const auto& job = report.logs.job;
  if (std::ranges::any_of(job.hosts, &HostLog::hasSeveralRuns))
    remarks.emplace_back(
        "warning: the log holds several runs of the job, and only the hosts of the first are compared; give "
        "each run by itself");
  for (const auto& version : keysOf(job.versions)) {
    if (const auto release = job.releaseOf(version)) remarkIfPastKnown(*release, remarks);
  }
  JobFindings findings;
  checkStart(job, findings);
  checkTransports(job, findings);
  checkOddHosts(job, findings);
  checkTrees(job, findings);
  if (options.node != nullptr)
    report.beside = compareWithNode(job, *options.node, options.nodeName, options.release, findings, remarks);
  for (const auto& fault : options.faultsOfNode)
    findings.all().push_back({fault, {.file = options.nodeName}, {}});
  for (auto& finding : findings.all()) {
    if (!options.ignored.contains(finding.diagnostic.rule)) report.findings.push_back(std::move(finding));
  }
  // The table of rules has them by their value, but a warning that stops nothing comes after all others.
  std::ranges::stable_sort(report.findings, {}, [](const JobFinding& each) {
    const auto& finding = each.diagnostic;
    return std::tuple(-static_cast<int>(finding.severity),
                      finding.rule == Rule::JobLibraryWarning && finding.severity != Severity::Error,
                      finding.rule);
  });
  report.assessment = assessJob(report);
  return report;
}

std::vector<Blank> blanksIn(const JobLog& job) {
  std::vector<Blank> blanks;
  const auto blankUnless = [&](std::string_view subject, std::string_view subsystem, const auto& shows) {
    if (std::ranges::none_of(job.hosts, shows)) blanks.push_back({subject, subsystem});
  };
  const bool mayUseNetwork = !std::ranges::all_of(job.hosts, &HostLog::isAlone);
  blankUnless("the ranks and their GPUs", "INIT", [](const HostLog& host) { return !host.gpus.empty(); });
  blankUnless("how GPUs of one host are connected", "INIT", [](const HostLog& host) {
    return host.connections.p2p || host.connections.sharedMemory || host.gpus.size() == 1;
  });
  if (mayUseNetwork)
    blankUnless("whether hosts are connected by RDMA, and with GPUDirect", "INIT",
                [](const HostLog& host) { return host.connections.overNetwork() > 0; });
  blankUnless("the hosts' trees, and the speed of their links", "GRAPH",
              [](const HostLog& host) { return host.largest.tree != nullptr; });
  blankUnless("the rings' bandwidth", "GRAPH", [](const HostLog& host) { return !host.rings.empty(); });
  return blanks;
}

}  // namespace topo
