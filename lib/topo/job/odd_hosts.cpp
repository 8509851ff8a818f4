// The hosts that stand out among those of one communicator.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/host_range.hpp"
#include "topo/diff/wording.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {
namespace {

constexpr std::size_t kMostInRange = 8;

/// The sets of hosts that share their largest communicator. Without ids, its size must do; and hosts that
/// show neither join the one communicator that spans hosts, if there is just one.
std::vector<HostSet> partiesOf(const JobLog& job) {
  using Party = std::pair<std::optional<std::string>, std::optional<int>>;
  std::map<Party, HostSet> parties;
  for (const auto& host : job.hosts) {
    if (!host.isAlone()) parties[{host.largest.id, host.largest.ranks}].push_back(&host);
  }
  auto unknown = parties.extract(Party());
  if (unknown && parties.size() == 1) {
    auto& only = parties.begin()->second;
    only.insert(only.end(), unknown.mapped().begin(), unknown.mapped().end());
  } else if (unknown && parties.empty() && std::ranges::any_of(unknown.mapped(), &HostLog::spansHosts)) {
    parties.insert(std::move(unknown));
  }
  std::vector<HostSet> sets;
  for (auto& [party, hosts] : parties) {
    if (hosts.size() > 1) sets.push_back(std::move(hosts));
  }
  return sets;
}

/// The hosts that show a value, by that value.
template <class Value>
struct Poll {
  std::map<Value, HostSet> hosts;

  /// The commonest; of equals, the one with the greatest merit.
  const auto& usual(const auto& meritOf) const {
    return *std::ranges::max_element(
        hosts, {}, [&](const auto& each) { return std::pair(each.second.size(), meritOf(each.first)); });
  }
  const auto& usual() const {
    return usual([](const Value& value) { return value; });
  }
};

std::string rangeOf(const HostSet& hosts) {
  return foldHosts(JobFindings::namesOf(hosts), kMostInRange);
}

/// How a host departs from most. What is usual, or not shown, is empty.
struct Departure {
  std::optional<std::vector<std::string>> nics{};
  std::vector<Difference> tree{};
  std::optional<RingResult> ring{};
  std::optional<std::size_t> roceCount{};

  friend bool operator<(const Departure& a, const Departure& b) {
    return std::tie(a.nics, a.tree, a.ring, a.roceCount) < std::tie(b.nics, b.tree, b.ring, b.roceCount);
  }
};

class PartyComparer {
 public:
  PartyComparer(const JobLog& job, const HostSet& party, JobFindings& findings)
      : job_(job), party_(party), findings_(findings) {}

  void run() {
    pollNics();
    pollLinkLayers();
    pollTrees();
    pollRings();
    std::map<Departure, HostSet> groups;
    for (const auto* host : party_) {
      if (const auto found = departures_.find(host); found != departures_.end())
        groups[found->second].push_back(host);
    }
    std::vector<std::pair<Departure, HostSet>> ordered(groups.begin(), groups.end());
    // The slowest host sets the job's pace.
    std::ranges::stable_sort(ordered, {}, [](const auto& group) {
      return group.first.ring ? group.first.ring->bandwidth() : HUGE_VAL;
    });
    HostSet rest;
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      if (i < kMostShownGroups) report(ordered[i].first, ordered[i].second);
      if (i >= kMostShownGroups) rest.insert(rest.end(), ordered[i].second.begin(), ordered[i].second.end());
    }
    if (!rest.empty())
      findings_.add(Rule::JobHostsDiffer, rest, evidenceOf(departures_.at(rest.front()), *rest.front()),
                    "{} differ in other ways", counted(rest.size(), "more host"));
  }

 private:
  /// Where each process has its own NICs, a host that lacks some processes' lines would seem to lack NICs.
  void pollNics() {
    std::size_t mostProcesses = 0;
    bool varies = false;
    for (const auto* host : party_) {
      mostProcesses = std::max(mostProcesses, host->rdmaDevices.processes.size());
      varies = varies || host->rdmaDevices.variesByProcess;
    }
    Poll<std::vector<std::string>> poll;
    for (const auto* host : party_) {
      const auto& list = host->rdmaDevices;
      const bool foundNone = list.names.empty() && host->signOf(Sign::NoRdmaDevice) != nullptr;
      if (!foundNone && (list.processes.empty() || (varies && list.processes.size() < mostProcesses)))
        continue;
      std::vector<std::string> names;
      for (const auto& device : list.names) {
        for (const auto name : split(device, "+")) names.emplace_back(name);
      }
      std::ranges::sort(names, naturalLess);
      poll.hosts[names].push_back(host);
    }
    if (poll.hosts.size() < 2) return;
    usualNics_ = poll.usual([](const auto& names) { return names.size(); }).first;
    for (const auto& [names, hosts] : poll.hosts) {
      for (const auto* host : names != usualNics_ ? hosts : HostSet()) departures_[host].nics = names;
    }
  }

  void pollLinkLayers() {
    Poll<std::size_t> poll;
    for (const auto* host : party_) {
      const auto& list = host->rdmaDevices;
      if (!list.names.empty() && !list.variesByProcess && !departures_.contains(host))
        poll.hosts[list.roceCount].push_back(host);
    }
    if (poll.hosts.size() < 2) return;
    usualRoceCount_ = poll.usual().first;
    for (const auto& [count, hosts] : poll.hosts) {
      for (const auto* host : count != usualRoceCount_ ? hosts : HostSet())
        departures_[host].roceCount = count;
    }
  }

  void pollTrees() {
    Poll<LogTree> poll;
    for (const auto* host : party_) {
      if (host->largest.tree != nullptr && !job_.dropsLines) poll.hosts[*host->largest.tree].push_back(host);
    }
    if (poll.hosts.size() < 2) return;
    const auto& [usualTree, usualHosts] = poll.usual([](const LogTree& tree) {
      double bandwidth = 0;
      for (const auto& entry : tree) bandwidth += entry.bandwidth;
      return bandwidth;
    });
    const auto reference = job_.inventoryOfTree(*usualHosts.front());
    // The lists of devices are compared by themselves, and a CPU is no part of a job's paths.
    const HostComparer comparer(reference, {.ignored = {DifferenceKind::NicName, DifferenceKind::CpuModel}});
    for (const auto& [tree, hosts] : poll.hosts) {
      if (&tree == &usualTree) continue;
      auto differences = comparer.compare(job_.inventoryOfTree(*hosts.front())).differences;
      dropNotes(differences);
      for (const auto* host : differences.empty() ? HostSet() : hosts) departures_[host].tree = differences;
    }
  }

  void pollRings() {
    Poll<RingResult> poll;
    for (const auto* host : party_) {
      if (const auto* ring = host->slowestRing())
        poll.hosts[{ring->first.channels, ring->first.speedIntra, ring->first.speedInter}].push_back(host);
    }
    if (poll.hosts.size() < 2) return;
    usualRing_ = poll.usual([](const RingResult& ring) { return ring.bandwidth(); }).first;
    for (const auto& [ring, hosts] : poll.hosts) {
      for (const auto* host : ring != usualRing_ ? hosts : HostSet()) departures_[host].ring = ring;
    }
  }

  static const Evidence& evidenceOf(const Departure& departure, const HostLog& host) {
    if (departure.nics || departure.roceCount)
      return host.rdmaDevices.processes.empty() ? *host.signOf(Sign::NoRdmaDevice)
                                                : host.rdmaDevices.evidence;
    return departure.ring ? host.slowestRing()->second : host.largest.treeEvidence;
  }

  std::string nicsText(const std::vector<std::string>& names) const {
    const auto lacking = [](const std::vector<std::string>& all, const std::vector<std::string>& others) {
      auto rest = all;
      std::erase_if(rest, [&](const std::string& name) { return std::ranges::count(others, name) > 0; });
      return listed(rest);
    };
    if (names.size() == usualNics_.size())
      return fmt::format("{} in place of {}", lacking(names, usualNics_), lacking(usualNics_, names));
    const bool hasFewer = names.size() < usualNics_.size();
    return fmt::format("{} instead of {} ({} {})", counted(names.size(), "NIC"), usualNics_.size(),
                       hasFewer ? "without" : "with",
                       hasFewer ? lacking(usualNics_, names) : lacking(names, usualNics_));
  }

  void report(const Departure& departure, const HostSet& hosts) {
    constexpr std::size_t kMostDifferences = 6;
    const auto ringText = [](const RingResult& ring) {
      return fmt::format("{} x {} GB/s", ring.channels, formatNumber(ring.speedInter));
    };
    std::vector<std::string> ways;
    if (departure.nics) ways.push_back(nicsText(*departure.nics));
    if (departure.roceCount)
      ways.push_back(
          fmt::format("{} instead of {}", counted(*departure.roceCount, "RoCE port"), usualRoceCount_));
    if (departure.ring)
      ways.push_back(
          fmt::format("rings of {} instead of {}", ringText(*departure.ring), ringText(usualRing_)));
    if (!departure.tree.empty()) ways.emplace_back("another tree");
    auto& finding = findings_.add(Rule::JobHostsDiffer, hosts, evidenceOf(departure, *hosts.front()),
                                  "{} {} from the other hosts: {}", rangeOf(hosts),
                                  hosts.size() > 1 ? "differ" : "differs", listed(ways));
    for (const auto& difference :
         std::span(departure.tree).first(std::min(departure.tree.size(), kMostDifferences)))
      finding.note("{}", messageOf(difference));
    if (departure.tree.size() > kMostDifferences)
      finding.note("and {}", counted(departure.tree.size() - kMostDifferences, "more difference"));
    const auto isOfLink = [](const Difference& each) { return std::holds_alternative<PcieLink>(each.after); };
    if (std::ranges::any_of(departure.tree, isOfLink))
      finding.note("the log gives only the GB/s; generations and widths are guesses that fit them");
    if (!departure.tree.empty()) finding.on(departure.tree.front().device);
    const double shared = departure.ring ? std::min(departure.ring->channels, usualRing_.channels) *
                                               std::min(departure.ring->speedInter, usualRing_.speedInter)
                                         : 0;
    if (departure.ring && shared < usualRing_.bandwidth())
      finding.note(
          "cost: every host takes the fewest and slowest rings, so all-reduce falls from {} to {} GB/s",
          formatNumber(usualRing_.bandwidth()), formatNumber(shared));
    const bool isOnlyRenamed =
        departure.nics && departure.nics->size() == usualNics_.size() && ways.size() == 1;
    if (isOnlyRenamed) finding.severity = Severity::Note;
    finding.advise(isOnlyRenamed ? "one NCCL_IB_HCA list cannot serve all hosts"
                                 : "run `topo check` there, and `topo diff` it with a good host");
  }

  const JobLog& job_;
  const HostSet& party_;
  JobFindings& findings_;
  std::map<const HostLog*, Departure> departures_;
  std::vector<std::string> usualNics_;
  RingResult usualRing_;
  std::size_t usualRoceCount_ = 0;
};

/// Returns whether it has found any.
bool checkVersions(const HostSet& party, JobFindings& findings) {
  Poll<std::string> poll;
  for (const auto* host : party) {
    for (const auto& [version, evidence] : host->versions) poll.hosts[version].push_back(host);
  }
  if (poll.hosts.size() < 2) return false;
  const auto& usual = poll.usual().first;
  for (const auto& [version, hosts] : poll.hosts) {
    if (version == usual) continue;
    findings
        .add(Rule::JobVersionsDiffer, hosts, hosts.front()->versions.at(version),
             "{} {} release {}, and the other hosts {}", rangeOf(hosts), hosts.size() > 1 ? "run" : "runs",
             version, usual)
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
void noteIfOnSomeHosts(const std::string& variable, const HostSet& having, const HostSet& party,
                       JobFindings& findings) {
  HostSet lacking;
  std::ranges::copy_if(party, std::back_inserter(lacking), [&](const HostLog* host) {
    return host->largest.isComplete && !host->settings.contains(variable);
  });
  if (lacking.empty() || (having.size() == 1 && having.front()->largest.ownRanks.contains(0))) return;
  const auto& [value, evidence] = *having.front()->settings.at(variable).begin();
  findings
      .add(Rule::JobSettingsDiffer, having.size() < lacking.size() ? having : lacking, evidence,
           "{} is {} on {}, and not logged on {}", variable, value, rangeOf(having), rangeOf(lacking))
      .advise("if it is not set there, export it to every host")
      .severity = Severity::Note;
}

void checkSettings(const HostSet& party, JobFindings& findings) {
  std::map<std::string, Poll<std::string>> polls;
  for (const auto* host : party) {
    for (const auto& [variable, values] : host->settings) {
      if (values.size() == 1 && !mayDifferByHost(variable))
        polls[variable].hosts[values.begin()->first].push_back(host);
    }
  }
  for (const auto& [variable, poll] : polls) {
    const auto& usual = poll.usual().first;
    HostSet odd;
    for (const auto& [value, hosts] : poll.hosts) {
      if (value != usual) odd.insert(odd.end(), hosts.begin(), hosts.end());
    }
    if (odd.empty()) {
      noteIfOnSomeHosts(variable, poll.usual().second, party, findings);
      continue;
    }
    const auto& [value, evidence] = *odd.front()->settings.at(variable).begin();
    findings
        .add(Rule::JobSettingsDiffer, odd, evidence, "{} is {}{} on {}, and {} on {}", variable, value,
             poll.hosts.size() > 2 ? " or another value" : "", rangeOf(odd), usual,
             rangeOf(poll.usual().second))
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
  for (const auto& party : partiesOf(job)) {
    PartyComparer(job, party, findings).run();
    hasSaidVersions = checkVersions(party, findings) || hasSaidVersions;
    checkSettings(party, findings);
  }
  if (job.versions.size() < 2 || hasSaidVersions) return;
  std::vector<std::string> versions;
  for (const auto& [version, evidence] : job.versions) versions.push_back(version);
  findings
      .add(Rule::JobVersionsDiffer, {}, job.versions.rbegin()->second, "the log has the releases {}",
           listed(versions))
      .note("it does not show that they share a communicator, so it may hold several jobs")
      .severity = Severity::Note;
}

}  // namespace topo
