#include <algorithm>

#include <set>
#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/roles.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {
namespace {

using Ports = std::vector<const Port*>;

/// A port is known by its function and number, which unlike its name do not shift; failing those, by name.
const Port* counterpartIn(const Inventory& expected, const Inventory& node, const Port& port) {
  const Port* namesake = nullptr;
  for (const auto& other : expected.ports) {
    if (expected.nodeOf(other).host != node.nodeOf(port).host) continue;
    if (port.device && expected.busIdOf(other) == node.busIdOf(port) && other.number == port.number)
      return &other;
    if (namesake == nullptr && other.label == port.label) namesake = &other;
  }
  return namesake;
}

std::string listedLabels(const Ports& ports) {
  std::vector<std::string> labels;
  labels.reserve(ports.size());
  for (const auto* port : ports) labels.push_back(port->label);
  return listed(labels);
}

/// Whether the same port is down on each of several adapters whose other port is up, as where only one is
/// cabled.
bool isSpare(const Inventory& node, const Port& port, const Ports& peers) {
  const auto placeOf = [&](const Port& each) {
    return std::pair(node.busIdOf(each).value_or(BusId{}).function, each.number);
  };
  const auto inSamePlace =
      std::ranges::count_if(peers, [&](const Port* peer) { return placeOf(*peer) == placeOf(port); });
  return port.device && inSamePlace > 1 &&
         std::ranges::any_of(peers, [](const Port* peer) { return !peer->isDown(); }) &&
         std::ranges::all_of(peers, [&](const Port* peer) {
           return placeOf(*peer) != placeOf(port) || (peer->isDown() && !peer->awaitsManager);
         });
}

void reportDownPort(const Checkup& checkup, const Port& port, const Ports& peers) {
  const auto& node = checkup.node;
  auto& finding =
      checkup
          .report(Rule::PortDown, "{} {}", describe(node, port),
                  port.awaitsManager ? "is in INIT: its link is up, but it has no subnet manager" : "is down")
          .on(node.busIdOf(port));
  const auto* same =
      checkup.options.expected != nullptr ? counterpartIn(*checkup.options.expected, node, port) : nullptr;
  if (same != nullptr && same->isDown()) {
    finding.note("so is the expected node's").severity = Severity::Note;
  } else if (same != nullptr && same->isUp == true) {
    finding.note("the expected node has it up").severity = Severity::Error;
  } else if (port.role == PortRole::Management) {
    finding.note("it is not for jobs, and may be uncabled").severity = Severity::Note;
  } else if (isSpare(node, port, peers)) {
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
  if (!dead.empty()) {
    const bool lacksManager = std::ranges::any_of(dead, &Port::awaitsManager);
    checkup.report(Rule::NoUsablePort, "no port for jobs is usable: {} {}", listedLabels(dead),
                   lacksManager      ? "wait in INIT for a subnet manager"
                   : dead.size() > 1 ? "are down"
                                     : "is down");
  }
  const std::set reported(dead.begin(), dead.end());
  for (const auto& port : node.ports) {
    if (!port.isDown() || !checkup.scope.covers(port)) continue;
    const auto& peers = groups.at(peerGroupOf(node, port));
    if (!reported.contains(&port)) reportDownPort(checkup, port, peers);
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
  checkup
      .report(Rule::PortUnopenable, "{} cannot be opened here: /dev/infiniband has no node for {}",
              listedLabels(closed), closed.size() > 1 ? "them" : "it")
      .on(node.busIdOf(*closed.front()));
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

}  // namespace

void checkPorts(const Checkup& checkup) {
  const auto& node = checkup.node;
  checkPortsAreUp(checkup);
  checkPortsOpen(checkup);
  for (const auto& [port, peersMegabits] : findSlowPorts(node)) {
    checkup
        .report(Rule::PortSlow, "{} runs at {}{}", describe(node, *port), netSpeedText(*port->megabits),
                peersMegabits > port->megabits ? " where its peers reach " + netSpeedText(peersMegabits)
                                               : ", far below what adapters for jobs reach")
        .on(node.busIdOf(*port));
  }
  for (const auto& port : node.ports) {
    if (!port.members.empty()) checkBond(checkup, port);
  }
}

}  // namespace topo
