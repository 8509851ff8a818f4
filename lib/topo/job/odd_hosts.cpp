// The hosts whose hardware stands out among those of one communicator.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/diff/compare.hpp"
#include "topo/diff/costs.hpp"
#include "topo/diff/wording.hpp"
#include "topo/inventory/edits.hpp"
#include "topo/job/communicators.hpp"

namespace topo {
namespace {

/// How a host departs from the best. What is usual, or not shown, is empty.
struct Departure {
  std::optional<std::vector<std::string>> nics{};
  std::vector<Difference> tree{};
  std::optional<RingResult> ring{};
  RingResult usualRing{};
  std::optional<std::size_t> roceCount{};

  friend bool operator<(const Departure& a, const Departure& b) {
    return std::tie(a.nics, a.tree, a.ring, a.usualRing, a.roceCount) <
           std::tie(b.nics, b.tree, b.ring, b.usualRing, b.roceCount);
  }
};

/// The lists of devices are compared by themselves, and a CPU is no part of a job's paths.
DiffOptions treeOptions() {
  return {.ignored = {DifferenceKind::NicName, DifferenceKind::CpuModel}};
}

std::set<std::string> addressesOf(const Inventory& node, DeviceKind kind) {
  std::set<std::string> addresses;
  for (const auto* device : node.inOrder(kind)) addresses.insert(device->address);
  return addresses;
}

/// A tree holds only the GPUs that the job was given, and every NIC.
bool hasOtherChoiceOfGpus(const Inventory& reference, const Inventory& host) {
  const auto gpus = addressesOf(reference, DeviceKind::Gpu);
  const auto nics = addressesOf(reference, DeviceKind::Nic);
  const auto ownGpus = addressesOf(host, DeviceKind::Gpu);
  const auto ownNics = addressesOf(host, DeviceKind::Nic);
  const bool hasLikeNics = std::ranges::includes(nics, ownNics) || std::ranges::includes(ownNics, nics);
  return gpus != ownGpus && gpus.size() == ownGpus.size() && hasLikeNics;
}

/// Compares what is left without the GPUs that only one of them has.
std::vector<Difference> compareWithoutChoice(Inventory reference, Inventory host) {
  const auto keepOnly = [](Inventory& node, const std::set<std::string>& gpus) {
    removeDevices(node, [&](const Device& each) { return each.computes() && !gpus.contains(each.address); });
  };
  const auto gpus = addressesOf(reference, DeviceKind::Gpu);
  keepOnly(reference, addressesOf(host, DeviceKind::Gpu));
  keepOnly(host, gpus);
  auto options = treeOptions();
  // A NUMA node or a switch may show only for the sake of a GPU.
  options.ignored.insert({DifferenceKind::Numa, DifferenceKind::Moved});
  return HostComparer(reference, options).compare(host).differences;
}

class HostsComparer {
 public:
  HostsComparer(const JobLog& job, const HostSet& communicator, JobFindings& findings)
      : job_(job), communicator_(communicator), findings_(findings) {}

  void run() {
    const auto parts = byLargestCommunicator(communicator_);
    for (const auto& part : parts) pollRings(part);
    pollNics();
    pollLinkLayers();
    for (const auto& part : parts) pollTrees(part);
    HostsBy<Departure> groups;
    for (const auto* host : communicator_) {
      if (const auto found = departures_.find(host); found != departures_.end())
        groups.add(found->second, host);
    }
    std::vector ordered(groups.begin(), groups.end());
    // The slowest host sets the job's pace.
    std::ranges::stable_sort(ordered, {}, [](const auto& group) {
      return group.key->ring ? group.key->ring->bandwidth() : HUGE_VAL;
    });
    HostSet rest;
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      if (i < kMostShownGroups) report(*ordered[i].key, ordered[i].hosts);
      if (i >= kMostShownGroups) rest.insert(rest.end(), ordered[i].hosts.begin(), ordered[i].hosts.end());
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
    for (const auto* host : communicator_) {
      mostProcesses = std::max(mostProcesses, host->rdmaDevices.processes.size());
      varies = varies || host->rdmaDevices.variesByProcess;
    }
    HostsBy<std::vector<std::string>> poll;
    for (const auto* host : communicator_) {
      const auto& list = host->rdmaDevices;
      const bool foundNone = list.names.empty() && host->signOf(Sign::NoRdmaDevice) != nullptr;
      if (!foundNone && (list.processes.empty() || (varies && list.processes.size() < mostProcesses)))
        continue;
      auto names = portNamesIn(list.names);
      std::ranges::sort(names, naturalLess);
      poll.add(std::move(names), host);
    }
    if (poll.size() < 2) return;
    usualNics_ = *bestOf(poll, [](const auto& names) { return names.size(); }).key;
    for (const auto& [names, hosts] : poll) {
      for (const auto* host : *names != usualNics_ ? hosts : HostSet()) departures_[host].nics = *names;
    }
  }

  void pollLinkLayers() {
    HostsBy<std::size_t> poll;
    for (const auto* host : communicator_) {
      const auto& list = host->rdmaDevices;
      if (!list.names.empty() && !list.variesByProcess && !hasOtherNics(host)) poll.add(list.roceCount, host);
    }
    if (poll.size() < 2) return;
    usualRoceCount_ = *bestOf(poll, [](std::size_t /*count*/) { return 0; }).key;
    for (const auto& [count, hosts] : poll) {
      for (const auto* host : *count != usualRoceCount_ ? hosts : HostSet())
        departures_[host].roceCount = *count;
    }
  }

  void pollTrees(const HostSet& part) {
    HostsBy<LogTree> poll;
    for (const auto* host : part) {
      if (host->largest.tree != nullptr && !job_.dropsLines) poll.add(*host->largest.tree, host);
    }
    if (poll.size() < 2) return;
    const auto& [usualTree, usualHosts] = bestOf(poll, [](const LogTree& tree) {
      double bandwidth = 0;
      for (const auto& entry : tree) bandwidth += entry.bandwidth;
      return bandwidth;
    });
    const auto reference = job_.inventoryOfTree(*usualHosts.front());
    const HostComparer comparer(reference, treeOptions());
    for (const auto& [tree, hosts] : poll) {
      if (tree == usualTree) continue;
      const auto own = job_.inventoryOfTree(*hosts.front());
      auto differences = hasOtherChoiceOfGpus(reference, own) ? compareWithoutChoice(reference, own)
                                                              : comparer.compare(own).differences;
      dropNotes(differences);
      for (const auto* host : differences.empty() ? HostSet() : hosts) departures_[host].tree = differences;
    }
  }

  void pollRings(const HostSet& part) {
    HostsBy<RingResult> poll;
    for (const auto* host : part) {
      if (const auto* ring = host->slowestRing())
        poll.add({ring->first.channels, ring->first.speedIntra, ring->first.speedInter}, host);
    }
    if (poll.size() < 2) return;
    const auto& fastest = *std::ranges::max_element(
        poll, {}, [](const auto& group) { return std::pair(group.key->bandwidth(), group.hosts.size()); });
    fastest_.insert(fastest.hosts.begin(), fastest.hosts.end());
    for (const auto& [ring, hosts] : poll) {
      for (const auto* host : ring != fastest.key ? hosts : HostSet()) {
        departures_[host].ring = *ring;
        departures_[host].usualRing = *fastest.key;
      }
    }
  }

  /// The group that the others are set beside: that of the hosts with the fastest rings, however few they
  /// are. Where the rings do not tell, it is the one of most merit, unless that is a rare extra.
  template <class Value>
  const KeyedHosts<Value, const HostLog*>& bestOf(const HostsBy<Value>& poll, const auto& meritOf) const {
    return *std::ranges::max_element(poll, {}, [&](const auto& group) {
      const auto fast =
          std::ranges::count_if(group.hosts, [&](const HostLog* host) { return fastest_.contains(host); });
      const bool isCommon = 3 * group.hosts.size() >= communicator_.size();
      const auto merit = static_cast<double>(meritOf(*group.key));
      return std::tuple(fast, isCommon ? merit : -1, group.hosts.size(), merit);
    });
  }

  bool hasOtherNics(const HostLog* host) const {
    const auto found = departures_.find(host);
    return found != departures_.end() && found->second.nics;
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
          fmt::format("rings of {} instead of {}", ringText(*departure.ring), ringText(departure.usualRing)));
    if (!departure.tree.empty()) ways.emplace_back("another tree");
    auto& finding = findings_.addNaming(Rule::JobHostsDiffer, hosts, evidenceOf(departure, *hosts.front()),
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
    const double shared = departure.ring
                              ? std::min(departure.ring->channels, departure.usualRing.channels) *
                                    std::min(departure.ring->speedInter, departure.usualRing.speedInter)
                              : 0;
    if (departure.ring && shared < departure.usualRing.bandwidth())
      finding.note(
          "cost: every host takes the fewest and slowest rings, so all-reduce falls from {} to {} GB/s",
          formatNumber(departure.usualRing.bandwidth()), formatNumber(shared));
    const bool isOnlyRenamed =
        departure.nics && departure.nics->size() == usualNics_.size() && ways.size() == 1;
    if (isOnlyRenamed) finding.severity = Severity::Note;
    finding.advise(isOnlyRenamed ? "one NCCL_IB_HCA list cannot serve all hosts"
                                 : "run `topo check` there, and `topo diff` it with a good host");
  }

  const JobLog& job_;
  const HostSet& communicator_;
  JobFindings& findings_;
  std::map<const HostLog*, Departure> departures_;
  std::set<const HostLog*> fastest_;  ///< empty if all rings are alike
  std::vector<std::string> usualNics_;
  std::size_t usualRoceCount_ = 0;
};

}  // namespace

void compareHardware(const JobLog& job, const HostSet& communicator, JobFindings& findings) {
  HostsComparer(job, communicator, findings).run();
}

}  // namespace topo
