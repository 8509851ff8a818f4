#include "topo/job/slow_hosts.hpp"

#include <map>

#include "topo/base/text.hpp"

namespace topo {
namespace {

using Runs = std::vector<const TestRun*>;

/// Sets the usual bandwidth, and returns that below which a run is slow. One slow host may spoil half of a
/// small series, so both come from the faster half.
double findThreshold(RunSeries& series) {
  constexpr double kLeastShortfall = 0.1;
  constexpr double kMostShortfall = 0.3;
  std::vector<double> peaks;
  peaks.reserve(series.runs.size());
  for (const auto* run : series.runs) peaks.push_back(run->peak);
  std::ranges::sort(peaks);
  const auto quantile = [&](double share) {
    return peaks[static_cast<std::size_t>(share * static_cast<double>(peaks.size()))];
  };
  const double median = quantile(0.5);
  const double upper = quantile(0.85);
  const bool isMedianSound = median >= (1 - kLeastShortfall) * upper;
  series.usual = isMedianSound ? median : upper;
  // Those two lie about one standard deviation apart.
  const double noise = isMedianSound && median > 0 ? 4.5 * (upper - median) / median : 0;
  return series.usual * (1 - std::clamp(noise, kLeastShortfall, kMostShortfall));
}

class SlowHostFinder {
 public:
  /// It takes a run for slow unless `isSound` holds.
  SlowHostFinder(RunSeries& series, const std::function<bool(const TestRun&)>& isSound) : series_(series) {
    for (const auto* run : series.runs) {
      if (isSound(*run)) {
        cleared_.insert(run->hosts.begin(), run->hosts.end());
      } else {
        slowRuns_.push_back(run);
      }
    }
    for (const auto* run : slowRuns_) {
      for (const auto& host : suspectsOf(*run)) runsOfSuspect_[host].push_back(run);
    }
  }

  void run() {
    // A run in which all others are fast elsewhere proves its host slow.
    for (const auto* run : slowRuns_) {
      const auto suspects = suspectsOf(*run);
      if (suspects.empty()) series_.slowRunsOfSoundHosts.push_back(run);
      if (suspects.size() == 1) blame(suspects);
    }
    // So do several runs whose other hosts have nothing else against them.
    for (const auto& [host, runs] : runsOfSuspect_) {
      if (!std::ranges::any_of(runs, [&](const TestRun* run) { return isExplained(*run); }) &&
          outweighsPartners(host, runs))
        blame({host});
    }
    std::set<std::vector<std::string>> undecided;
    for (const auto* run : slowRuns_) {
      if (!isExplained(*run) && !suspectsOf(*run).empty()) undecided.insert(suspectsOf(*run));
    }
    for (const auto& hosts : undecided) blame(hosts);
    for (const auto& [host, runs] : runsOfSuspect_) {
      if (!blamed_.contains(host)) series_.untestedHosts.push_back(host);
    }
  }

 private:
  std::vector<std::string> suspectsOf(const TestRun& run) const {
    std::vector<std::string> suspects;
    std::ranges::copy_if(run.hosts, std::back_inserter(suspects),
                         [&](const std::string& host) { return !cleared_.contains(host); });
    return suspects;
  }

  bool isExplained(const TestRun& run) const {
    return std::ranges::any_of(run.hosts, [&](const std::string& host) { return blamed_.contains(host); });
  }

  bool outweighsPartners(const std::string& host, const Runs& runs) const {
    return std::ranges::all_of(runs, [&](const TestRun* run) {
      return std::ranges::all_of(suspectsOf(*run), [&](const std::string& other) {
        const auto& others = runsOfSuspect_.at(other);
        const auto isWithHost = [&](const TestRun* each) { return each->hosts.contains(host); };
        return other == host || (others.size() < runs.size() && std::ranges::all_of(others, isWithHost));
      });
    });
  }

  void blame(const std::vector<std::string>& hosts) {
    if (hosts.size() == 1 && blamed_.contains(hosts.front())) return;
    blamed_.insert(hosts.begin(), hosts.end());
    series_.slowHosts.push_back({hosts, runsOfSuspect_.at(hosts.front())});
  }

  RunSeries& series_;
  std::set<std::string> cleared_;
  std::set<std::string> blamed_;
  Runs slowRuns_;
  std::map<std::string, Runs> runsOfSuspect_;
};

}  // namespace

std::vector<RunSeries::Suspicion> findHostsBehind(const std::vector<TestRun>& runs,
                                                  const std::function<bool(const TestRun&)>& hasFailed) {
  RunSeries all;
  for (const auto& run : runs) {
    // That a host passes by itself does not clear its network.
    if (run.hosts.size() > 1) all.runs.push_back(&run);
  }
  SlowHostFinder(all, std::not_fn(hasFailed)).run();
  std::erase_if(all.slowHosts, [](const RunSeries::Suspicion& each) {
    return each.hosts.size() > 1 || each.runs.size() < 2;
  });
  return std::move(all.slowHosts);
}

std::vector<RunSeries> judgeRuns(const std::vector<TestRun>& runs) {
  using Shape = std::tuple<std::set<std::size_t>, std::string_view, std::size_t, std::size_t, std::int64_t>;
  std::map<Shape, RunSeries> byShape;
  for (const auto& run : runs) {
    if (run.hasRows())
      byShape[{run.designs, run.collective, run.hosts.size(), run.ranks, run.mostBytes}].runs.push_back(&run);
  }
  std::vector<RunSeries> all;
  for (auto& [shape, series] : byShape) {
    const double threshold = findThreshold(series);
    SlowHostFinder(series, [&](const TestRun& run) { return run.peak >= threshold; }).run();
    all.push_back(std::move(series));
  }
  std::ranges::stable_sort(all, std::greater(), [](const RunSeries& series) { return series.runs.size(); });
  return all;
}

}  // namespace topo
