#include "topo/job/job_report.hpp"

#include "topo/fleet/host_range.hpp"
#include "topo/job/communicators.hpp"

#include <algorithm>
#include <tuple>

namespace topo {

namespace {

void addGapsOfUnreadLines(const JobLog& job, std::vector<Gap>& gaps) {
  Sightings unread;
  bool matters = false;
  for (const auto& host : job.hosts) {
    const auto& all = host.connections;
    if (!unread) unread.first = all.unread.first;
    unread.count += all.unread.count;
    // A few lines are damaged in any log that many processes write.
    matters = matters || (all.unread.count > 0 &&
                          all.unread.count >= all.p2p.count + all.sharedMemory.count + all.overNetwork());
  }
  const auto placeOf = [](const Evidence& line) {
    return fmt::format("the first is {}:{}", line.file, line.line);
  };
  if (unread)
    gaps.push_back({Gap::Kind::Damaged, counted(unread.count, "connection"),
                    "their lines could not be read; " + placeOf(unread.first), matters});
  if (const auto& lines = job.linesWithoutSender)
    gaps.push_back({Gap::Kind::Damaged, counted(lines.count, "line"),
                    "they name no host and process; " + placeOf(lines.first)});
  if (job.damagedTrees > 0 &&
      std::ranges::any_of(job.hosts, [](const HostLog& host) { return host.largest.tree == nullptr; }))
    gaps.push_back({Gap::Kind::Damaged, counted(job.damagedTrees, "tree"),
                    "their lines could not be read; NCCL_DEBUG_FILE=%h.%p.log keeps processes apart"});
}

/// Beside runs that have figures, one without any has failed or hung. Only a run on as many hosts makes up
/// for it.
void addGapOfEmptyRuns(const std::vector<TestRun>& runs, std::vector<Gap>& gaps) {
  std::map<std::string_view, std::size_t> mostMeasuredWith;
  for (const auto& run : runs) {
    if (!run.hasRows()) continue;
    for (const auto& host : run.hosts)
      mostMeasuredWith[host] = std::max(mostMeasuredWith[host], run.hosts.size());
  }
  std::set<std::string> all;
  std::set<std::string> unmeasured;
  for (const auto& run : runs) {
    if (run.hasRows()) continue;
    for (const auto& host : run.hosts) {
      all.insert(host);
      const auto measured = mostMeasuredWith.find(host);
      if (measured == mostMeasuredWith.end() || measured->second < run.hosts.size()) unmeasured.insert(host);
    }
  }
  if (all.empty()) return;
  const auto& named = unmeasured.empty() ? all : unmeasured;
  const std::vector hosts(named.begin(), named.end());
  gaps.push_back({.kind = Gap::Kind::Damaged,
                  .what = "the bandwidth of a test on " + foldHosts(hosts),
                  .why = "its table has no row",
                  .matters = !mostMeasuredWith.empty() && !unmeasured.empty(),
                  .hosts = hosts});
}

void addGapOfCutRuns(const std::vector<TestRun>& runs, std::vector<Gap>& gaps) {
  std::vector<const TestRun*> cut;
  std::set<std::string> ofCutRuns;
  for (const auto& run : runs) {
    if (!run.hasRows() || !run.isUnfinished()) continue;
    cut.push_back(&run);
    ofCutRuns.insert(run.hosts.begin(), run.hosts.end());
  }
  if (!cut.empty())
    gaps.push_back({Gap::Kind::Damaged,
                    "the larger sizes of " + counted(cut.size(), "test"),
                    fmt::format("the table in {} stops early, as when a test hangs or its output is cut",
                                cut.front()->peakLine.file),
                    true,
                    {ofCutRuns.begin(), ofCutRuns.end()}});
}

/// A run on several designs is set beside the slowest of them, which is only a guess.
std::optional<ModelledBandwidth> planByDesigns(const JobLog& job, const TestRun& run,
                                               const LogOptions& options) {
  std::optional<ModelledBandwidth> slowest;
  for (const auto index : run.designs) {
    const auto& design = options.designs[index];
    auto planned = planRun(job, run, design.best, "design " + design.name, options.release);
    if (!planned) return std::nullopt;
    planned->isCertain = planned->isCertain && run.designs.size() == 1;
    if (!slowest || planned->gigabytes < slowest->gigabytes) slowest = std::move(planned);
  }
  return slowest;
}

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
  addGapsOfUnreadLines(report.logs.job, gaps);
  if (const auto cut = hostsWhere(report.logs.job, [](const HostLog& host) { return host.hasLostOutput; });
      !cut.empty())
    gaps.push_back({Gap::Kind::Damaged, "some ranks of " + rangeOf(cut),
                    "their output is incomplete, as when a process is killed", false,
                    JobFindings::namesOf(cut)});
  addGapOfCutRuns(report.logs.job.runs, gaps);
  addGapOfEmptyRuns(report.logs.job.runs, gaps);
  if (auto alone = hostsNotCompared(report.logs.job); !alone.empty())
    gaps.push_back({Gap::Kind::Unpaired, "the likeness of " + foldHosts(alone) + " to the others",
                    "the log shows no communicator that they share", false, alone});
  Assessment assessment(counts, std::move(gaps));
  for (const auto& trouble : report.logs.troubles)
    assessment.add({{}, {{Gap::Kind::Unreadable, "a log", trouble, true}}});
  return assessment;
}

}  // namespace

JobReport diagnoseJob(ReadLogs logs, const LogOptions& options, Remarks& remarks) {
  JobReport report{std::move(logs)};
  const auto& job = report.logs.job;
  if (job.runs.size() < 2 && std::ranges::any_of(job.hosts, &HostLog::hasSeveralRuns))
    remarks.emplace_back(
        "warning: the log holds several runs of the job, and only the hosts of the first are compared; give "
        "each run by itself");
  for (const auto& version : keysOf(job.versions)) {
    if (const auto release = job.releaseOf(version)) remarkIfPastKnown(*release, remarks);
  }
  JobFindings findings;
  checkStart(job, checkFailures(job, findings), findings);
  checkTransports(job, findings);
  checkLimits(job, findings);
  checkOddHosts(job, findings);
  checkTrees(job, findings);
  if (options.node != nullptr && !job.hosts.empty())
    report.beside = compareWithNode(job, *options.node, options.nodeName, options.release, findings, remarks);
  const RunPlanner planner = [&](const TestRun& run) {
    return options.node != nullptr ? planRun(job, run, *options.node, options.nodeName, options.release)
                                   : planByDesigns(job, run, options);
  };
  report.measurements = checkMeasurements(job, planner, findings);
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

bool pointsToItsHosts(const JobFinding& finding, const JobLog& job) {
  return finding.blamesHosts || finding.hosts.size() < std::max<std::size_t>(job.hosts.size(), 2);
}

std::vector<std::string> hostsToLookAt(const JobReport& report) {
  const auto worst = report.findings.empty() ? Severity::Note : report.findings.front().diagnostic.severity;
  std::set<std::string> hosts;
  for (const auto& finding : report.findings) {
    if (finding.diagnostic.severity == worst && worst != Severity::Note &&
        pointsToItsHosts(finding, report.logs.job))
      hosts.insert(finding.hosts.begin(), finding.hosts.end());
  }
  return {hosts.begin(), hosts.end()};
}

std::vector<Blank> blanksIn(const JobLog& job) {
  std::vector<Blank> blanks;
  if (job.hosts.empty()) return {{"what the library found and chose", "INIT"}};
  const auto blankUnless = [&](std::string_view subject, std::string_view subsystem, const auto& shows) {
    if (std::ranges::none_of(job.hosts, shows)) blanks.push_back({subject, subsystem});
  };
  const bool mayUseNetwork = !std::ranges::all_of(
      job.hosts, [](const HostLog& host) { return host.isAlone() || host.largest.hosts == 1; });
  blankUnless("the ranks and their GPUs", "INIT", [](const HostLog& host) { return !host.gpus.empty(); });
  blankUnless("how GPUs of one host are connected", "INIT", [](const HostLog& host) {
    return host.connections.p2p || host.connections.sharedMemory || host.gpus.size() == 1;
  });
  if (mayUseNetwork)
    blankUnless("whether hosts are connected by RDMA, and with GPUDirect", "INIT", [](const HostLog& host) {
      return host.connections.overNetwork() > 0 || host.connections.unread;
    });
  if (job.damagedTrees == 0)
    blankUnless("the hosts' trees, and the speed of their links", "GRAPH",
                [](const HostLog& host) { return host.largest.tree != nullptr; });
  blankUnless("the rings' bandwidth", "GRAPH", [](const HostLog& host) { return !host.rings.empty(); });
  return blanks;
}

}  // namespace topo
