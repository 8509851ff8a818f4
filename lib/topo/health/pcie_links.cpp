// PCIe links that give less than they should.

#include <algorithm>
#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

void reportDegradedLink(const Checkup& checkup, const SlowLink& slow) {
  const auto& [device, reason, now, most, isIdle] = slow;
  auto& finding = checkup
                      .report(Rule::LinkDegraded, "{} runs at {}, but both ends can do {}",
                              describe(checkup.node, *device), now.str(), most.str())
                      .on(device->id);
  if (now.bandwidth() && most.bandwidth())
    finding.note("that is {} GB/s instead of {}", formatNumber(*now.bandwidth()),
                 formatNumber(*most.bandwidth()));
  if (isIdle) {
    finding.note("an idle GPU lowers its link's speed, so check it with a job running and --under-load")
        .severity = Severity::Note;
  } else if (!leadsToJobDevice(checkup.node, *device)) {
    finding.severity = Severity::Warning;
  } else if (!(now.lanes < most.lanes) && leadsToOneGpu(checkup.node, *device)) {
    finding.note("the GPU is busy, so it has not lowered the speed to save power");
  }
}

void reportLinkBelowPort(const Checkup& checkup, const SlowLink& slow) {
  const auto& node = checkup.node;
  const auto* port = std::ranges::max(node.portsOf(*slow.device), {}, &Port::megabits);
  checkup
      .report(Rule::NarrowUplink, "{} runs at {}, but the link of {} is {}", describe(node, *port),
              netSpeedText(*port->megabits), describe(node, *slow.device), linkWithBandwidth(slow.actual))
      .on(slow.device->id);
}

}  // namespace

void checkPcieLinks(const Checkup& checkup) {
  const auto slowLinks = findSlowLinks(checkup.node);
  for (const auto& slow : slowLinks) {
    if (slow.reason == SlowLink::Reason::BelowMaximum) reportDegradedLink(checkup, slow);
    if (slow.reason == SlowLink::Reason::BelowPort) reportLinkBelowPort(checkup, slow);
  }
  checkLinkMaxima(checkup.node, slowLinks, nowhere, checkup.findings);
}

}  // namespace topo
