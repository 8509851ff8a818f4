#include "topo/job/fleet_runs.hpp"

#include <algorithm>
#include <set>

#include "topo/fleet/host_range.hpp"
#include "topo/job/job_report.hpp"
#include "topo/job/run_hosts.hpp"
#include "topo/plan/cost.hpp"

namespace topo {
namespace {

constexpr const char* kPlaceOfRuns = "the runs";

/// How far the runs show a host to be sound, where they do not show it to be faulty. The last that holds
/// counts.
enum class Proof : std::uint8_t { NoRun, NoPlan, Doubtful, BesidePlan, OnlyWithSlowHost, InBadRun };

std::optional<Gap> gapLeftBy(Proof proof) {
  const auto gap = [](const char* why) { return Gap{Gap::Kind::NotLogged, "the bandwidth", why, true}; };
  switch (proof) {
    // A test that hangs at its start leaves no table.
    case Proof::NoRun: return gap("no run has measured the host");
    case Proof::NoPlan:
      return Gap{Gap::Kind::NotLogged, "the bandwidth beside the plan",
                 "its runs are too small, or have no plan"};
    case Proof::Doubtful: return gap("its runs are far below a plan that may not hold for them");
    case Proof::OnlyWithSlowHost: return gap("it has run only with a slow host");
    case Proof::InBadRun:
      return gap("a run with it has gone badly, and the runs do not show whose fault that is");
    case Proof::BesidePlan: break;
  }
  return std::nullopt;
}

class RunJudge {
 public:
  RunJudge(const Fleet& fleet, const std::vector<FleetDesign>& designs)
      : fleet_(fleet), designs_(designs), hosts_(fleet, designs) {}

  FleetRuns judge(ReadLogs logs, const ReleaseChoice& release, Remarks& remarks) {
    hosts_.identify(logs.job.runs);
    const auto report = diagnoseJob(std::move(logs), {.release = release, .designs = designs_}, remarks);
    for (const auto& measurement : report.measurements) addSeries(measurement);
    for (const auto& finding : report.findings) addFinding(finding, report.logs.job);
    for (auto gap : report.assessment.gaps()) {
      // The runs are given for their tables, and the fleet shows the rest.
      if (gap.kind == Gap::Kind::NotLogged || gap.kind == Gap::Kind::Unpaired) continue;
      gap.hosts = hosts_.namesInFleet(gap.hosts);
      runs_.joint.addGap(gap, kPlaceOfRuns);
    }
    addGapsOfHosts();
    return std::move(runs_);
  }

 private:
  /// A run, with the series that it was judged in.
  struct Source {
    const TestRun* run;
    const Measurement* measurement;
  };

  void prove(const std::vector<std::string>& hosts, Proof proof) {
    for (const auto& host : hosts) proofOf_[host] = std::max(proofOf_[host], proof);
  }

  /// A partner that the fleet lacks may be of a slower design.
  bool mayBeSlowByDesign(const Measurement& measurement) const {
    return measurement.isFarBelow() && !measurement.isBeyondDoubt() &&
           !std::ranges::all_of(measurement.best().hosts,
                                [&](const auto& host) { return hosts_.isInFleet(host); });
  }

  Proof proofBy(const Measurement& measurement) const {
    if (measurement.judged == Measurement::Judged::No) return Proof::NoPlan;
    return measurement.judged == Measurement::Judged::Doubtfully || mayBeSlowByDesign(measurement)
               ? Proof::Doubtful
               : Proof::BesidePlan;
  }

  void addSeries(const Measurement& measurement) {
    const auto& first = measurement.first();
    FleetRuns::Series series{.collective = first.collective,
                             .hostsPerRun = first.hosts.size(),
                             .ranks = first.ranks,
                             .mostBytes = first.mostBytes,
                             .usual = measurement.series.usual,
                             .model = measurement.model};
    for (const auto design : first.designs) series.designs.push_back(designs_[design].name);
    std::map<std::string, double, std::less<>> peaks;
    const auto proof = proofBy(measurement);
    for (const auto* run : measurement.series.runs) {
      sourceAt_[{run->peakLine.file, run->peakLine.line}] = {run, &measurement};
      series.peaks.push_back(run->peak);
      if (run->peak <= 0) continue;
      const auto hosts = hosts_.namesInFleet(run->hosts);
      for (const auto& host : hosts) peaks[host] = std::max(peaks[host], run->peak);
      prove(hosts, proof);
    }
    prove(hosts_.namesInFleet(measurement.series.untestedHosts), Proof::OnlyWithSlowHost);
    runs_.peakOfHost.merge(peaks);
    std::ranges::sort(series.peaks);
    runs_.series.push_back(std::move(series));
  }

  /// Nothing unless it is a warning that hosts are slow.
  std::optional<FleetRuns::Shortfall> shortfallOf(const JobFinding& found) const {
    const auto& finding = found.diagnostic;
    if (finding.severity == Severity::Note ||
        (finding.rule != Rule::JobSlowHost && finding.rule != Rule::JobBelowModel))
      return std::nullopt;
    const auto& [run, measurement] = sourceOf(found);
    if (finding.rule == Rule::JobSlowHost)
      return {{found.hosts.empty() ? hosts_.namesInFleet(run->hosts) : hosts_.namesInFleet(found.hosts),
               run->peak, measurement->series.usual}};
    std::set<std::string> all;
    for (const auto* each : measurement->series.runs) all.insert(each->hosts.begin(), each->hosts.end());
    return {{hosts_.namesInFleet(all), run->peak, measurement->model.value().gigabytes, true}};
  }

  const Source& sourceOf(const JobFinding& found) const {
    return sourceAt_.at({found.evidence.file, found.evidence.line});
  }

  /// Most of the hosts may be sound, so none is drained for it.
  void blameNoneOf(const std::vector<std::string>& hosts, JointFinding& joint) {
    if (isLone() || hosts.size() < 2) return;
    if (joint.diagnostic.severity == Severity::Error) prove(hosts, Proof::InBadRun);
    joint.place = foldHosts(hosts);
    joint.hosts.clear();
  }

  /// Says how bad a shortfall is, and whose fault.
  void weigh(const FleetRuns::Shortfall& shortfall, const JobFinding& found, JointFinding& joint) {
    auto& finding = joint.diagnostic;
    const auto& measurement = *sourceOf(found).measurement;
    joint.hosts = shortfall.hosts;
    if (shortfall.isBesidePlan && mayBeSlowByDesign(measurement)) {
      finding.note("the fleet lacks some of its hosts").severity = Severity::Note;
      return;
    }
    const bool isOfLink = !shortfall.isBesidePlan && found.hosts.empty();
    const bool isGrave = shortfall.isBesidePlan
                             ? measurement.isBeyondDoubt()
                             : !isOfLink && isGraveLoss(shortfall.expected, shortfall.peak);
    if (isGrave) finding.severity = Severity::Error;
    if (isGrave || isOfLink) blameNoneOf(shortfall.hosts, joint);
    if (shortfall.isBesidePlan)
      finding.advise(
          "see that the test used the fast network; then look at ACS, as root, and at the switches");
    if (found.hosts.size() == 1)
      finding.advise(
          "mend any other fault of the host, and run the test again; if it has none, check it as root while "
          "the test runs");
    if (std::ranges::any_of(shortfall.hosts, [&](const auto& host) { return hosts_.isInFleet(host); }))
      runs_.shortfalls.push_back(shortfall);
  }

  bool isLone() const { return fleet_.hosts.size() == 1; }

  void addFinding(const JobFinding& found, const JobLog& job) {
    JointFinding joint{found.diagnostic};
    auto& finding = joint.diagnostic;
    if (finding.severity != Severity::Error || pointsToItsHosts(found, job))
      joint.hosts = hosts_.namesInFleet(found.hosts);
    if (const auto shortfall = shortfallOf(found)) weigh(*shortfall, found, joint);
    if (finding.rule == Rule::JobWrongResults) blameNoneOf(hosts_.namesInFleet(found.hosts), joint);
    // The report on one node holds only what is that node's.
    if (joint.hosts.empty() && isLone() && finding.severity != Severity::Note)
      joint.hosts = {fleet_.hosts.front().name};
    if (joint.hosts.empty() && joint.place.empty()) joint.place = kPlaceOfRuns;
    if (found.evidence.line > 0) finding.note("see {}:{}", found.evidence.file, found.evidence.line);
    finding.position = {};
    runs_.joint.findings.push_back(std::move(joint));
  }

  void addGapsOfHosts() {
    std::map<Proof, std::vector<std::string>> hostsWithProof;
    for (const auto& design : designs_) {
      if (std::ranges::none_of(design.best.devices, &Device::computes)) continue;
      for (const auto& host : fleet_.namesOf(design.hosts)) hostsWithProof[proofOf_[host]].push_back(host);
    }
    for (auto& [proof, hosts] : hostsWithProof) {
      auto gap = gapLeftBy(proof);
      if (!gap) continue;
      gap->hosts = std::move(hosts);
      runs_.joint.addGap(*gap, kPlaceOfRuns);
    }
  }

  const Fleet& fleet_;
  const std::vector<FleetDesign>& designs_;
  RunHosts hosts_;
  std::map<std::pair<std::string, std::size_t>, Source> sourceAt_;  ///< by the file and line of its peak
  std::map<std::string, Proof> proofOf_;
  FleetRuns runs_;
};

}  // namespace

FleetRuns judgeFleetRuns(ReadLogs logs, const Fleet& fleet, const std::vector<FleetDesign>& designs,
                         const ReleaseChoice& release, Remarks& remarks) {
  return RunJudge(fleet, designs).judge(std::move(logs), release, remarks);
}

}  // namespace topo
