#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/validate/hardware.hpp"

namespace topo {
namespace {

bool lacksGpuDirect(const Inventory& node, const Device& top) {
  return std::ranges::any_of(node.ports, [&](const Port& port) {
    return port.gpuDirect == false && port.device && top.contains(*node.deviceOf(port));
  });
}

Finding& reportSlowUplink(const Inventory& node, const SlowLink& slow, Span span, Findings& findings) {
  return findings
      .add(Rule::SlowSwitch, span, "the uplink of {} is {}, {}", describe(node, *slow.device),
           linkWithBandwidth(slow.actual),
           slow.reason == SlowLink::Reason::Emulated
               ? "as a hypervisor emulates it"
               : "while a device behind it has " + linkWithBandwidth(slow.expected))
      .note("{}", lacksGpuDirect(node, *slow.device)
                      ? "with gdr=\"0\", all network traffic must cross it"
                      : "all traffic to the CPU and to other switches must cross it");
}

Finding& reportNarrowLink(const Inventory& node, const SlowLink& slow, Span span, Findings& findings) {
  auto& finding = findings.add(Rule::LinkNarrow, span, "the link of {} is {}, {}",
                               describe(node, *slow.device), linkWithBandwidth(slow.actual),
                               slow.reason == SlowLink::Reason::Emulated
                                   ? "as a hypervisor emulates it"
                                   : "where its peers have " + linkWithBandwidth(slow.expected));
  std::vector<std::string> behind;
  for (const auto& each : node.branchOf(*slow.device).subspan(1)) {
    if (each.isPhysical() && node.servesJobs(each)) behind.push_back(describe(node, each));
  }
  if (!behind.empty()) finding.note("it leads to {}", listed(behind));
  if (slow.mayBeIdle)
    finding.note("a library's dump holds the speed of the moment, which an idle GPU lowers");
  return finding;
}

}  // namespace

void checkLinkMaxima(const Inventory& node, const std::vector<SlowLink>& slowLinks, const Locator& locate,
                     Findings& findings) {
  for (const auto& slow : slowLinks) {
    // A file's `narrow-uplink` covers a link below its port, in the figures of the library.
    if (slow.reason == SlowLink::Reason::BelowMaximum || slow.reason == SlowLink::Reason::BelowPort) continue;
    const bool isUplink =
        slow.device->kind == DeviceKind::Switch && slow.reason != SlowLink::Reason::BelowPeers;
    (isUplink ? reportSlowUplink : reportNarrowLink)(node, slow, locate(*slow.device, Aspect::PcieLink),
                                                     findings)
        .on(slow.device->id);
  }
}

}  // namespace topo
