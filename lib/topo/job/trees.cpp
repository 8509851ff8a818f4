// What a host's own tree and rings show, under GRAPH.
#include <algorithm>
#include <map>

#include <set>
#include "topo/base/text.hpp"
#include "topo/findings/causes.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/slow_ports.hpp"
#include "topo/job/job_finding.hpp"

namespace topo {
namespace {

/// A fault in a tree, which has no rule or hosts yet.
struct TreeFault {
  Sentence sentence;
  std::optional<BusId> device;

  friend auto operator<=>(const TreeFault&, const TreeFault&) = default;
};

/// Whether a port that outruns its NIC's link is held back by it. A tree does not show the second link that
/// the fastest adapters and those beside Arm CPUs have, and it adds up the ports that the library has fused.
bool isSurelyHeldBack(const Inventory& node, const Device& nic) {
  constexpr std::int64_t kWithSecondLink = 800000;
  return node.nodeOf(nic).cpu.arch != "arm64" &&
         std::ranges::all_of(node.portsOf(nic), [&](const Port* port) {
           return port->name && !contains(*port->name, "+") && port->megabits < kWithSecondLink;
         });
}

std::optional<Sentence> describeSlowLink(const Inventory& node, const SlowLink& slow, bool spansHosts) {
  using enum SlowLink::Reason;
  const auto& device = *slow.device;
  const auto branch = node.branchOf(device);
  const bool isUsed = std::ranges::any_of(
      branch, [&](const Device& each) { return each.computes() || (spansHosts && node.servesJobs(each)); });
  if (!isUsed || (slow.reason == BelowPort && !isSurelyHeldBack(node, device))) return std::nullopt;
  std::string beside;
  if (slow.reason == BelowPort) beside = ", which is less than its port";
  if (const auto expected = slow.expected.bandwidth())
    beside = fmt::format(", and {} {}", slow.reason == BelowPeers ? "most like it" : "a device behind it",
                         formatNumber(*expected));
  return Sentence("the PCIe link of {} has {} GB/s{}", describe(node, device),
                  formatNumber(slow.actual.bandwidth().value_or(0)), beside);
}

/// A tree has neither models nor roles, so only a device that falls short of most of its kind counts.
std::vector<TreeFault> faultsIn(const Inventory& node, bool spansHosts) {
  std::vector<TreeFault> faults;
  for (const auto& slow : findSlowLinks(node)) {
    if (auto sentence = describeSlowLink(node, slow, spansHosts))
      faults.push_back({std::move(*sentence), slow.device->id});
  }
  for (const auto& slow : spansHosts ? findSlowPorts(node) : std::vector<SlowPort>()) {
    const auto peers = std::ranges::count(node.ports, slow.peersMegabits, &Port::megabits);
    if (2 * peers > std::ssize(node.ports))
      faults.push_back(
          {Sentence("{} runs at {}, and most others at {}", describe(node, *slow.port),
                    netSpeedText(slow.port->megabits.value_or(0)), netSpeedText(slow.peersMegabits)),
           node.busIdOf(*slow.port)});
  }
  bool isLopsided = false;
  for (const auto& gpu : node.devices) {
    for (const auto& link :
         gpu.accelerator ? std::span(gpu.accelerator->links) : std::span<const PeerLink>()) {
      const auto back = link.peer ? linksBetween(node, node.devices[*link.peer], gpu) : 0;
      if (link.count >= back) continue;
      isLopsided = true;
      faults.push_back({Sentence("{} has {} to {}, which has {} back", describe(node, gpu),
                                 countedLinks(link.count, link.technology),
                                 describe(node, node.devices[*link.peer]), back),
                        gpu.id});
    }
  }
  if (isLopsided) return faults;
  // A GPU has all of its links to the switches, whichever others the job has.
  const bool isSwitched = std::ranges::any_of(
      node.devices, [&](const Device& gpu) { return tallyLinks(node, gpu).toSwitch > 0; });
  for (const auto& shortfall : isSwitched ? findBoardShortfalls(node) : std::vector<BoardShortfall>()) {
    if (shortfall.kind == BoardShortfall::Kind::Links)
      faults.push_back({Sentence("{}", describe(shortfall)), std::nullopt});
  }
  // A job on some of a host's GPUs shows only the direct links among those.
  const auto gpus = std::ranges::count(node.devices, DeviceKind::Gpu, &Device::kind);
  for (const auto& shortfall : findLinkShortfalls(node)) {
    if (tallyLinks(node, *shortfall.device).toSwitch > 0 || gpus >= 8)
      faults.push_back({Sentence("{} has {}, and the others {}", describe(node, *shortfall.device),
                                 countedLinks(shortfall.links, shortfall.technology), shortfall.usual),
                        shortfall.device->id});
  }
  return faults;
}

void checkSlowLinks(const JobLog& job, JobFindings& findings) {
  std::multimap<std::string_view, const Finding*> knownOfHosts;
  for (const auto& known : findings.all()) {
    for (const auto& name : known.hosts) knownOfHosts.emplace(name, &known.diagnostic);
  }
  const auto isSaid = [&](const TreeFault& fault, const HostLog& host) {
    const auto candidate = findingOf(Rule::JobSlowLink, {}, fault.sentence).on(fault.device);
    const auto [first, end] = knownOfHosts.equal_range(host.name);
    return std::any_of(first, end, [&](const auto& known) { return hides(*known.second, candidate); });
  };
  using NetNames = std::map<int, std::string>;
  // Hosts share a tree, but its nets have each host's own names.
  std::map<std::tuple<const LogTree*, bool, NetNames>, std::vector<TreeFault>> faultsOfTree;
  HostsBy<TreeFault> hostsOfFault;
  for (const auto& host : job.hosts) {
    if (host.largest.tree == nullptr || job.dropsLines) continue;
    const auto [entry, isNew] =
        faultsOfTree.try_emplace({host.largest.tree, host.spansHosts(), host.deviceNames()});
    if (isNew) entry->second = faultsIn(job.inventoryOfTree(host), host.spansHosts());
    for (const auto& fault : entry->second) {
      if (!isSaid(fault, host)) hostsOfFault.add(fault, &host);
    }
  }
  for (const auto& [fault, hosts] : hostsOfFault) {
    const auto& own = hosts.front()->largest;
    auto& finding = findings.add(Rule::JobSlowLink, hosts, own.treeEvidence, "{}", fault->sentence.text())
                        .on(fault->device);
    const auto entry = std::ranges::find_if(*own.tree, [&, &device = fault->device](const TreeEntry& each) {
      return each.link == TreeEntry::Link::Pci && BusId::fromNumber(each.id) == device;
    });
    if (entry != own.tree->end())
      finding.note("the device is at line {} of the log",
                   own.treeLines.at(static_cast<std::size_t>(entry - own.tree->begin())));
    const bool hasFile = hosts.front()->signOf(Sign::FileLoaded) != nullptr;
    if (hasFile)
      finding.note("likely cause: the topology file that the job has loaded, which overrides the hardware");
    finding.advise(hasFile ? "run `topo validate FILE --against live` there"
                           : "run `topo check` there; `topo plan live` says what it costs");
  }
}

void checkFarNics(const JobLog& job, JobFindings& findings) {
  const auto showsSwitches = [](const HostLog& host) {
    return host.largest.tree == nullptr ||
           std::ranges::count(*host.largest.tree, TreeEntry::Kind::Switch, &TreeEntry::kind) > 0;
  };
  for (const bool isFlat : {true, false}) {
    const auto hosts = hostsWhere(job, [&](const HostLog& host) {
      const auto* ring = host.slowestRing();
      return ring != nullptr && ring->first.passesCpuToNics && host.spansHosts() &&
             !host.connections.sockets && showsSwitches(host) != isFlat;
    });
    if (hosts.empty()) continue;
    const auto& [ring, evidence] = *std::ranges::min(hosts, {}, [](const HostLog* host) {
                                      return host->slowestRing()->first.bandwidth();
                                    })->slowestRing();
    auto& finding = findings.add(Rule::JobNicFar, hosts, evidence,
                                 "the rings reach their NICs through a CPU, and carry {} GB/s",
                                 formatNumber(ring.bandwidth()));
    finding.note("likely cause: {}", isFlat ? "no PCIe switch shows, as in a virtual machine that hides them"
                                            : "no NIC shares a switch with the GPUs at the rings' ends");
    if (isFlat)
      finding.advise(
          "in a virtual machine, give the library the host's layout: `topo trim HOST --guest GUEST`");
    if (!isFlat || hosts.front()->connections.direct() > 0) finding.severity = Severity::Note;
  }
}

}  // namespace

void checkTrees(const JobLog& job, JobFindings& findings) {
  checkSlowLinks(job, findings);
  checkFarNics(job, findings);
}

}  // namespace topo
