#include "topo/job/fleet_runs.hpp"

#include <algorithm>
#include <set>

#include <deque>
#include "topo/job/job_report.hpp"
#include "topo/plan/cost.hpp"

namespace topo {
namespace {

constexpr const char* kPlaceOfRuns = "the runs";

class RunJudge {
 public:
  RunJudge(const Fleet& fleet, const std::vector<FleetDesign>& designs) : fleet_(fleet), designs_(designs) {
    for (std::size_t design = 0; design < designs.size(); ++design) {
      for (const auto host : designs[design].hosts) {
        const auto& name = fleet.hosts[host].name;
        members_.emplace(withoutDomain(name), Member{&name, design});
      }
    }
  }

  FleetRuns judge(ReadLogs logs, const ReleaseChoice& release, Remarks& remarks) {
    assignDesigns(logs.job.runs);
    const auto report = diagnoseJob(std::move(logs), {.release = release, .designs = designs_}, remarks);
    for (const auto& measurement : report.measurements) addSeries(measurement);
    for (const auto& finding : report.findings) addFinding(finding, report);
    for (auto gap : report.assessment.gaps()) {
      // The runs are given for their tables, and the fleet shows the rest.
      if (gap.kind == Gap::Kind::NotLogged || gap.kind == Gap::Kind::Unpaired) continue;
      gap.hosts = namesInFleet(gap.hosts);
      runs_.joint.addGap(gap, kPlaceOfRuns);
    }
    addUntestedHosts();
    return std::move(runs_);
  }

 private:
  struct Member {
    const std::string* name;
    std::size_t design;
  };

  /// As nccl-tests and the libraries print a host.
  static std::string_view withoutDomain(std::string_view host) { return host.substr(0, host.find('.')); }

  /// Null unless exactly one host of the fleet goes by that name.
  const Member* memberNamed(std::string_view name) const {
    const auto [first, end] = members_.equal_range(withoutDomain(name));
    const auto exact = std::find_if(first, end, [&](const auto& each) { return *each.second.name == name; });
    if (exact != end) return &exact->second;
    return std::distance(first, end) == 1 ? &first->second : nullptr;
  }

  std::string nameInFleet(const std::string& host) const {
    const auto* member = memberNamed(host);
    return member != nullptr ? *member->name : host;
  }

  std::vector<std::string> namesInFleet(const auto& hosts) const {
    std::vector<std::string> names;
    names.reserve(hosts.size());
    for (const auto& host : hosts) names.push_back(nameInFleet(host));
    return names;
  }

  /// A host that the fleet lacks is taken to be of the design of those that it has run with.
  void assignDesigns(std::vector<TestRun>& runs) const {
    std::map<std::string_view, std::vector<const TestRun*>> runsOfHost;
    for (const auto& run : runs) {
      for (const auto& host : run.hosts) runsOfHost[host].push_back(&run);
    }
    std::map<std::string_view, std::size_t> designOfHost;
    std::deque<std::string_view> reached;
    const auto reach = [&](std::string_view host, std::size_t design) {
      if (designOfHost.emplace(host, design).second) reached.push_back(host);
    };
    for (const auto& [host, own] : runsOfHost) {
      if (const auto* member = memberNamed(host)) reach(host, member->design);
    }
    std::set<const TestRun*> followed;
    for (; !reached.empty(); reached.pop_front()) {
      for (const auto* run : runsOfHost.at(reached.front())) {
        if (!followed.insert(run).second) continue;
        for (const auto& partner : run->hosts) reach(partner, designOfHost.at(reached.front()));
      }
    }
    for (auto& run : runs) {
      for (const auto& host : run.hosts) {
        if (const auto known = designOfHost.find(host); known != designOfHost.end())
          run.designs.insert(known->second);
      }
      if (run.hosts.empty() && designs_.size() == 1) run.designs.insert(0);
    }
  }

  void addSeries(const Measurement& measurement) {
    const auto& first = measurement.first();
    FleetRuns::Series series{first.collective,         first.hosts.size(), {}, {},
                             measurement.series.usual, measurement.model};
    for (const auto design : first.designs) series.designs.push_back(designs_[design].name);
    std::map<std::string, double, std::less<>> peaks;
    for (const auto* run : measurement.series.runs) {
      series.peaks.push_back(run->peak);
      for (const auto& host : namesInFleet(run->hosts)) peaks[host] = std::max(peaks[host], run->peak);
    }
    for (const auto& [hosts, runs] : measurement.series.slowHosts) {
      if (hosts.size() > 1) continue;
      const auto name = nameInFleet(hosts.front());
      runs_.slowHosts.push_back({name, peaks.at(name), series.usual});
      if (isGraveLoss(series.usual, peaks.at(name))) gravelySlow_.insert(name);
    }
    runs_.peakOfHost.merge(peaks);
    std::ranges::sort(series.peaks);
    runs_.series.push_back(std::move(series));
  }

  /// All hosts of the series that a line of a table is in.
  static std::set<std::string> hostsOfSeriesWith(const Evidence& line, const JobReport& report) {
    std::set<std::string> hosts;
    for (const auto& [series, model] : report.measurements) {
      const auto hasLine = [&](const TestRun* run) {
        return run->peakLine.file == line.file && run->peakLine.line == line.line;
      };
      if (std::ranges::none_of(series.runs, hasLine)) continue;
      for (const auto* run : series.runs) hosts.insert(run->hosts.begin(), run->hosts.end());
    }
    return hosts;
  }

  void addFinding(const JobFinding& found, const JobReport& report) {
    JointFinding joint{found.diagnostic};
    auto& finding = joint.diagnostic;
    if (finding.rule == Rule::JobBelowModel) {
      joint.hosts = namesInFleet(hostsOfSeriesWith(found.evidence, report));
    } else if (finding.severity != Severity::Error || pointsToItsHosts(found, report.logs.job)) {
      joint.hosts = namesInFleet(found.hosts);
    }
    // The report on one node holds only what is that node's.
    const bool concernsAll = finding.severity == Severity::Error || finding.rule == Rule::JobBelowModel;
    if (joint.hosts.empty() && concernsAll && fleet_.hosts.size() == 1)
      joint.hosts = {fleet_.hosts.front().name};
    if (joint.hosts.empty()) joint.place = kPlaceOfRuns;
    if (finding.rule == Rule::JobSlowHost && found.hosts.size() == 1 &&
        gravelySlow_.contains(joint.hosts.front()))
      finding.severity = Severity::Error;
    if (found.evidence.line > 0) finding.note("see {}:{}", found.evidence.file, found.evidence.line);
    finding.position = {};
    runs_.joint.findings.push_back(std::move(joint));
  }

  /// A site may test only some of its hosts. Runs that name none of them were not meant for this fleet.
  void addUntestedHosts() {
    Gap gap{Gap::Kind::NotLogged, "the bandwidth", "no run has measured the host"};
    for (const auto& host : fleet_.hosts) {
      if (!runs_.peakOfHost.contains(host.name)) gap.hosts.push_back(host.name);
    }
    gap.matters = gap.hosts.size() == fleet_.hosts.size();
    if (!gap.hosts.empty()) runs_.joint.addGap(gap, kPlaceOfRuns);
  }

  const Fleet& fleet_;
  const std::vector<FleetDesign>& designs_;
  std::multimap<std::string_view, Member> members_;
  std::set<std::string> gravelySlow_;
  FleetRuns runs_;
};

}  // namespace

FleetRuns judgeFleetRuns(ReadLogs logs, const Fleet& fleet, const std::vector<FleetDesign>& designs,
                         const ReleaseChoice& release, Remarks& remarks) {
  return RunJudge(fleet, designs).judge(std::move(logs), release, remarks);
}

}  // namespace topo
