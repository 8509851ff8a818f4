#include <algorithm>

#include <set>
#include <utility>
#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {
namespace {

using Ports = std::vector<const Port*>;

/// Finds a node's ports in the expected node. A port is known by its function and number, which unlike its
/// name do not shift; failing those, by name.
class Counterparts {
 public:
  /// Without an expected node, no port has one.
  explicit Counterparts(const Inventory* expected) {
    if (expected == nullptr) return;
    for (const auto& port : expected->ports) {
      const auto host = expected->nodeOf(port).host;
      byAddress_.try_emplace({host, expected->busIdOf(port), port.number}, &port);
      byLabel_.try_emplace({host, port.label}, &port);
    }
  }

  const Port* of(const Inventory& node, const Port& port) const {
    const auto host = node.nodeOf(port).host;
    const auto same = byAddress_.find({host, node.busIdOf(port), port.number});
    if (port.device && same != byAddress_.end()) return same->second;
    const auto namesake = byLabel_.find({host, port.label});
    return namesake != byLabel_.end() ? namesake->second : nullptr;
  }

 private:
  std::map<std::tuple<std::size_t, std::optional<BusId>, std::optional<std::int64_t>>, const Port*>
      byAddress_;
  std::map<std::pair<std::size_t, std::string>, const Port*> byLabel_;
};

std::string listedLabels(const Ports& ports) {
  std::vector<std::string> labels;
  labels.reserve(ports.size());
  for (const auto* port : ports) labels.push_back(port->label);
  return listed(labels);
}

/// Where only one port of each adapter is cabled, the same one is down on all of several peers, and another
/// is up.
Ports sparePortsAmong(const Inventory& node, const Ports& peers) {
  if (std::ranges::all_of(peers, &Port::isDown)) return {};
  std::map<std::pair<int, std::optional<std::int64_t>>, Ports> byPlace;
  for (const auto* port : peers) {
    if (port->device) byPlace[{node.busIdOf(*port).value_or(BusId{}).function, port->number}].push_back(port);
  }
  const auto hasNoLink = [](const Port* port) { return port->isDown() && !port->awaitsManager; };
  Ports spare;
  for (const auto& [place, ports] : byPlace) {
    if (ports.size() > 1 && std::ranges::all_of(ports, hasNoLink))
      spare.insert(spare.end(), ports.begin(), ports.end());
  }
  return spare;
}

/// `same` is the port in the expected node, if any.
void reportDownPort(const Checkup& checkup, const Port& port, const Port* same, bool isSpare) {
  const auto& node = checkup.node;
  auto& finding =
      checkup
          .report(Rule::PortDown, "{} {}", describe(node, port),
                  port.awaitsManager
                      ? "is not active: its link is up, but it waits in INIT or ARMED for a subnet manager"
                      : "is down")
          .onPort(node.busIdOf(port), port.label);
  if (same != nullptr && same->isDown()) {
    finding.note("so is the expected node's").severity = Severity::Note;
  } else if (same != nullptr && same->isUp == true &&
             !checkup.options.ignoredKinds.contains(DifferenceKind::NicState)) {
    finding.note("the expected node has it up").severity = Severity::Error;
  } else if (port.role == PortRole::Management) {
    finding.note("it is not for jobs, and may be uncabled").severity = Severity::Note;
  } else if (isSpare) {
    finding.note("so it is on every adapter of its model, so it is probably uncabled").severity =
        Severity::Note;
  } else if (!port.awaitsManager) {
    finding.note("it may be uncabled");
  }
}

/// The ports that a job counts on: the largest group of peers, and with RDMA if any has it. None if a job
/// could do as well with another.
Ports mainPortsIfAllDown(const std::map<PortPeerGroup, Ports>& peers) {
  std::map<std::pair<PortPeerGroup, std::optional<std::string>>, Ports> groups;
  for (const auto& [group, ports] : peers) {
    for (const auto* port : ports) groups[{group, port->linkLayer}].push_back(port);
  }
  const auto isAllDown = [](const Ports& ports) { return std::ranges::all_of(ports, &Port::isDown); };
  const auto rank = [&](const Ports& ports) {
    return std::tuple(ports.front()->isRdma(), ports.size(), !isAllDown(ports));
  };
  const Ports* main = nullptr;
  for (const auto& [group, ports] : groups) {
    if (carriesJobs(ports.front()->role) && (main == nullptr || rank(ports) > rank(*main))) main = &ports;
  }
  if (main == nullptr || !isAllDown(*main)) return {};
  // An idle adapter with two ports has more of them than a working one with one.
  const auto upBeside = std::ranges::count_if(groups, [&](const auto& group) {
    return carriesJobs(group.second.front()->role) && group.second.front()->isRdma() &&
           !isAllDown(group.second);
  });
  return upBeside > 0 && main->size() <= 2 ? Ports() : *main;
}

void checkPortsAreUp(const Checkup& checkup) {
  const auto& node = checkup.node;
  std::map<PortPeerGroup, Ports> groups;
  for (const auto& port : node.ports) {
    if (checkup.scope.covers(port)) groups[peerGroupOf(node, port)].push_back(&port);
  }
  const auto dead =
      std::ranges::any_of(node.devices, &Device::computes) ? mainPortsIfAllDown(groups) : Ports();
  const Counterparts counterparts(checkup.expected);
  if (!dead.empty()) {
    const bool lacksManager = std::ranges::any_of(dead, &Port::awaitsManager);
    const auto* const state = dead.size() > 1 ? "are down" : "is down";
    auto& finding =
        checkup.report(Rule::NoUsablePort, "no port for jobs is usable: {} {}", listedLabels(dead),
                       lacksManager ? "wait in INIT for a subnet manager" : state);
    const auto isExpectedDown = [&](const Port* port) {
      const auto* same = counterparts.of(node, *port);
      return same != nullptr && same->isDown();
    };
    if (std::ranges::all_of(dead, isExpectedDown))
      finding.note("so is the expected node's").severity = Severity::Note;
  }
  const std::set reported(dead.begin(), dead.end());
  std::set<const Port*> spare;
  for (const auto& [group, peers] : groups)
    std::ranges::copy(sparePortsAmong(node, peers), std::inserter(spare, spare.end()));
  for (const auto& port : node.ports) {
    if (port.isDown() && checkup.scope.covers(port) && !reported.contains(&port))
      reportDownPort(checkup, port, counterparts.of(node, port), spare.contains(&port));
  }
}

void checkPortsOpen(const Checkup& checkup) {
  const auto& node = checkup.node;
  Ports closed;
  for (const auto* ports : {&node.ports, &node.otherPorts}) {
    for (const auto& port : *ports) {
      if (port.canBeOpened == false && carriesJobs(port.role) && checkup.scope.covers(port))
        closed.push_back(&port);
    }
  }
  if (closed.empty()) return;
  auto& finding =
      checkup
          .report(Rule::PortUnopenable, "{} cannot be opened here: /dev/infiniband has no node for {}",
                  listedLabels(closed), closed.size() > 1 ? "them" : "it")
          .on(node.busIdOf(*closed.front()));
  const bool opensNone = std::ranges::count(node.ports, true, &Port::canBeOpened) == 0;
  // A job or a container may simply not have been given them.
  if (node.confinement == Confinement::Job || node.confinement == Confinement::Container) {
    if (!opensNone) finding.note("this process has been given the others").severity = Severity::Note;
    return;
  }
  const Counterparts counterparts(checkup.expected);
  const auto opensOnExpected = [&](const Port* port) {
    const auto* same = counterparts.of(node, *port);
    return same != nullptr && same->canBeOpened != false;
  };
  if (opensNone && (node.confinement == Confinement::None || std::ranges::any_of(closed, opensOnExpected)))
    finding.note("so jobs fall back on sockets").severity = Severity::Error;
}

/// A node with one GPU may be a workstation, a selection says itself what it misses, and a library's dump
/// lists only what its job used.
void checkHasNic(const Checkup& checkup) {
  const auto& node = checkup.node;
  const auto isForJobs = [&](const Device& device) {
    return device.kind == DeviceKind::Nic && node.isMeantForJobs(device);
  };
  if (std::ranges::count_if(node.devices, &Device::computes) < 2 || node.isTemplate() || node.hidesNics() ||
      checkup.options.selection.nics || std::ranges::any_of(node.devices, isForJobs) ||
      std::ranges::any_of(node.ports, carriesJobs, &Port::role))
    return;
  const bool hasNone = node.ports.empty() && node.inOrder(DeviceKind::Nic).empty();
  auto& finding = checkup.report(Rule::NoNic, "the node has {}",
                                 hasNone ? "no NIC" : "no port that is fast enough for jobs across hosts");
  // A whole board is bought for jobs across hosts, while cards and shares of a board often work alone.
  const auto isOfWholeBoard = [&](const Device& gpu) {
    const auto* board = boardOf(gpu);
    return board != nullptr &&
           std::cmp_greater_equal(std::ranges::count(node.devices, board, boardOf), board->gpuCounts.back());
  };
  const bool shouldHaveSome =
      !node.isLibrarysDump() && !node.hidesDevices && std::ranges::any_of(node.devices, isOfWholeBoard);
  if (!hasNone || !shouldHaveSome) finding.severity = Severity::Note;
}

void checkBond(const Checkup& checkup, const Port& bond) {
  std::vector<std::string> down;
  for (const auto& member : bond.members) {
    if (member.isUp == false) down.push_back(member.name);
  }
  if (!down.empty() && !bond.isDown()) {
    checkup
        .report(Rule::BondDegraded, "the bond {} has lost {}: {}", bond.label,
                down.size() == 1 ? "a member" : counted(down.size(), "member"), listed(down))
        .on(checkup.node.busIdOf(bond))
        .severity = carriesJobs(bond.role) ? Severity::Warning : Severity::Note;
  } else if (bond.isRdma() && carriesJobs(bond.role)) {
    checkup
        .report(Rule::RdmaBond, "{} is a bond of {}, of which {} counts one member only", bond.label,
                counted(bond.members.size(), "port"), checkup.release.title)
        .on(checkup.node.busIdOf(bond))
        .advise(
            "several queue pairs a connection are needed to use them all: set NCCL_IB_QPS_PER_CONNECTION");
  }
}

/// The kernel's own driver says 100 Gb/s of every EFA, though those of the third generation on are faster.
void checkEfaRates(const Checkup& checkup) {
  const auto& node = checkup.node;
  Ports understated;
  for (const auto& port : node.ports) {
    const auto* nic = node.deviceOf(port);
    const bool isFastEfa = nic != nullptr && nic->ids.vendor == 0x1d0fU && nic->ids.device >= 0xefa2U &&
                           nic->ids.device <= 0xefafU;
    if (isFastEfa && port.megabits == 100000 && checkup.scope.covers(port)) understated.push_back(&port);
  }
  if (understated.empty()) return;
  checkup
      .report(Rule::PortSlow, "the driver says 100 Gb/s of {}, as the kernel's own does of every EFA",
              listedLabels(understated))
      .advise("install Amazon's driver, so that the library plans with the real rate")
      .severity = Severity::Note;
}

}  // namespace

void checkPorts(const Checkup& checkup) {
  const auto& node = checkup.node;
  checkHasNic(checkup);
  checkPortsAreUp(checkup);
  checkPortsOpen(checkup);
  checkEfaRates(checkup);
  for (const auto& slow : findSlowPorts(node))
    checkup.report(Rule::PortSlow, "{}", describe(node, slow))
        .onPort(node.busIdOf(*slow.port), slow.port->label);
  for (const auto& port : node.ports) {
    if (!port.members.empty()) checkBond(checkup, port);
  }
}

}  // namespace topo
