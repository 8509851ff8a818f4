#include "topo/job/measurements.hpp"

#include <fmt/format.h>

#include "topo/fleet/host_range.hpp"

#include <cmath>

namespace topo {
namespace {

constexpr std::size_t kMostInSentence = 8;

std::vector<std::string> hostsOf(const TestRun& run) {
  return {run.hosts.begin(), run.hosts.end()};
}

std::string allOf(std::size_t count) {
  return count == 2 ? "both" : fmt::format("all {}", count);
}

/// A table's hosts need have no line of the library.
Finding& blameOn(std::vector<std::string> hosts, JobFindings& findings) {
  auto& finding = findings.all().back();
  finding.hosts = std::move(hosts);
  finding.blamesHosts = true;
  return finding.diagnostic;
}

void checkResults(const JobLog& job, JobFindings& findings) {
  constexpr const char* kAdvice =
      "run `topo check` there, and look for memory errors and ACS; do not train there until the test passes";
  std::set<const TestRun*> explained;
  for (const auto& [hosts, runs] :
       findHostsBehind(job.runs, [](const TestRun& run) { return run.wrongResult.has_value(); })) {
    findings.addNaming(Rule::JobWrongResults, {}, runs.front()->wrongResult.value(),
                       "{} runs with {} have computed wrong values", allOf(runs.size()), hosts.front());
    blameOn(hosts, findings).advise(kAdvice);
    explained.insert(runs.begin(), runs.end());
  }
  for (const auto& run : job.runs) {
    if (!run.wrongResult || explained.contains(&run)) continue;
    findings.addNaming(Rule::JobWrongResults, {}, *run.wrongResult, "the test has computed wrong values{}",
                       run.hosts.empty() ? "" : " on " + foldHosts(hostsOf(run), kMostInSentence));
    blameOn(hostsOf(run), findings).advise(kAdvice);
  }
}

void reportSlowHosts(const RunSeries& series, JobFindings& findings) {
  const auto usual = formatNumber(series.usual);
  for (const auto& [hosts, runs] : series.slowHosts) {
    const auto& best = *std::ranges::max(runs, {}, &TestRun::peak);
    const auto range = foldHosts(hosts, kMostInSentence);
    if (hosts.size() == 1) {
      findings
          .addNaming(Rule::JobSlowHost, {}, best.peakLine,
                     "{} is slow in {}: at most {} GB/s, where others reach {}", range,
                     runs.size() > 1 ? allOf(runs.size()) + " of its runs" : "its one run",
                     formatNumber(best.peak), usual)
          .advise("run `topo check` there");
    } else if (!hosts.empty()) {
      findings
          .addNaming(
              Rule::JobSlowHost, {}, best.peakLine,
              "{} reach {} GB/s together, where others reach {}, and the runs cannot tell which is slow",
              range, formatNumber(best.peak), usual)
          .advise("run each with a host that was fast");
    }
    blameOn(hosts, findings);
  }
  for (const auto* run : series.slowRunsOfSoundHosts) {
    findings
        .addNaming(Rule::JobSlowHost, {}, run->peakLine, "a run{} reaches {} GB/s, where others reach {}",
                   run->hosts.empty() ? "" : " on " + foldHosts(hostsOf(*run), kMostInSentence),
                   formatNumber(run->peak), usual)
        .note(
            "no host of it is slow in all of its runs, so it is the network between them, or another job was "
            "in the way")
        .advise("run it again");
  }
  if (series.untestedHosts.empty()) return;
  findings
      .addNaming(Rule::JobSlowHost, {}, series.runs.front()->peakLine,
                 "{} ran only with a slow host, and so went untested",
                 foldHosts(series.untestedHosts, kMostInSentence))
      .severity = Severity::Note;
}

void checkAgainstModel(Measurement& measurement, JobFindings& findings) {
  // Sound systems come near the model only at large sizes.
  constexpr std::int64_t kLargeEnough = std::int64_t{512} << 20U;
  const auto& model = measurement.model;
  const auto& best = measurement.best();
  if (!model) return;
  measurement.judged = Measurement::Judged::Yes;
  if (!measurement.isFarBelow()) return;
  auto& finding = findings.add(Rule::JobBelowModel, {}, best.peakLine,
                               "the test reaches {} GB/s, which is {:.0f}% of the {} modelled by {}",
                               formatNumber(best.peak), 100 * best.peak / model->gigabytes,
                               formatNumber(std::round(model->gigabytes * 10) / 10), model->source);
  if (best.mostBytes < kLargeEnough) {
    finding.note("its messages are too small to fill the links").advise("measure with -e 8G").severity =
        Severity::Note;
    measurement.judged = Measurement::Judged::No;
  } else if (!model->isCertain && !measurement.isBeyondDoubt()) {
    finding.note("that plan is not certain; see `topo plan`").severity = Severity::Note;
    measurement.judged = Measurement::Judged::Doubtfully;
  } else {
    finding.advise(
        "run `topo check` on the hosts, as root to cover ACS; if they are sound, look at the network between "
        "them");
  }
}

}  // namespace

const TestRun& Measurement::best() const {
  return *std::ranges::max(series.runs, {}, &TestRun::peak);
}

bool Measurement::isFarBelow() const {
  constexpr double kMostShare = 0.6;
  return model && best().peak < kMostShare * model->gigabytes;
}

bool Measurement::isBeyondDoubt() const {
  constexpr double kMostShare = 0.3;
  return model && best().peak < kMostShare * model->gigabytes;
}

bool checkUnfinishedRuns(const JobLog& job, JobFindings& findings) {
  const auto suspicions = findHostsBehind(job.runs, &TestRun::isUnfinished);
  for (const auto& [hosts, runs] : suspicions) {
    findings.addNaming(Rule::JobFailed, {}, runs.front()->firstRank,
                       "none of the {} runs with {} has finished", runs.size(), hosts.front());
    blameOn(hosts, findings).advise("run `topo check` there");
  }
  return !suspicions.empty();
}

std::vector<Measurement> checkMeasurements(const JobLog& job, const RunPlanner& planner,
                                           JobFindings& findings) {
  checkResults(job, findings);
  std::vector<Measurement> all;
  for (auto& series : judgeRuns(job.runs)) {
    auto& measurement = all.emplace_back(Measurement{std::move(series)});
    const auto& first = measurement.first();
    reportSlowHosts(measurement.series, findings);
    if (first.isSplit || !isModelled(first.collective)) continue;
    // The log's graphs are those of its largest communicator.
    const bool isOfLargest =
        first.ranks == 0 ||
        std::cmp_equal(first.ranks, job.largestCommunicator().ranks.value_or(static_cast<int>(first.ranks)));
    measurement.model = planner(first);
    if (!measurement.model && isOfLargest) measurement.model = modelByLog(job, first.collective);
    checkAgainstModel(measurement, findings);
  }
  return all;
}

}  // namespace topo
