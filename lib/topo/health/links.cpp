#include <algorithm>

#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/slow_links.hpp"

namespace topo {
namespace {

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

void reportDownPort(const Inventory& node, const Port& port, const Inventory* expected, Findings& findings) {
  auto& finding = findings.add(Rule::PortDown, {}, "{} is down", describe(node, port)).on(node.busIdOf(port));
  const auto* same = expected != nullptr ? counterpartIn(*expected, node, port) : nullptr;
  if (same == nullptr) {
    finding.note("it may be uncabled");
  } else if (same->isDown()) {
    finding.note("so is the expected node's").severity = Severity::Note;
  } else {
    finding.note("the expected node has it up").severity = Severity::Error;
  }
}

}  // namespace

void checkCurrentLinks(const Inventory& node, Findings& findings) {
  for (const auto& [device, reason, now, most, mayBeIdle] : findSlowLinks(node)) {
    if (reason != SlowLink::Reason::BelowMaximum) continue;
    auto& finding = findings
                        .add(Rule::LinkDegraded, {}, "{} runs at {}, but both ends can do {}",
                             describe(node, *device), now.str(), most.str())
                        .on(device->id);
    if (now.bandwidth() && most.bandwidth())
      finding.note("that is {} GB/s instead of {}", formatNumber(*now.bandwidth()),
                   formatNumber(*most.bandwidth()));
    if (mayBeIdle) {
      finding.note("an idle GPU lowers its link's speed, so check it under load").severity = Severity::Note;
    } else if (!leadsToJobDevice(node, *device)) {
      finding.severity = Severity::Warning;
    }
  }
}

void checkLinksBelowPorts(const Inventory& node, Findings& findings) {
  for (const auto& slow : findSlowLinks(node)) {
    if (slow.reason != SlowLink::Reason::BelowPort) continue;
    const auto* port = std::ranges::max(node.portsOf(*slow.device), {}, &Port::megabits);
    findings
        .add(Rule::NarrowUplink, {}, "{} runs at {}, but the link of {} is {}", describe(node, *port),
             netSpeedText(*port->megabits), describe(node, *slow.device), linkWithBandwidth(slow.actual))
        .on(slow.device->id);
  }
}

void checkPeerLinkCounts(const Inventory& node, Findings& findings) {
  for (const auto& [device, technology, links, usual] : findLinkShortfalls(node)) {
    findings
        .add(Rule::GpuLinksFewer, {}, "{} has {} where its peers have {}", describe(node, *device),
             countedLinks(links, technology), usual)
        .on(device->id);
  }
}

void checkPorts(const Inventory& node, const Inventory* expected, Findings& findings) {
  for (const auto& port : node.ports) {
    if (port.isDown()) reportDownPort(node, port, expected, findings);
  }
  for (const auto& [port, peersMegabits] : findSlowPorts(node)) {
    findings
        .add(Rule::PortSlow, {}, "{} runs at {} where its peers reach {}", describe(node, *port),
             netSpeedText(*port->megabits), netSpeedText(peersMegabits))
        .on(node.busIdOf(*port));
  }
}

}  // namespace topo
