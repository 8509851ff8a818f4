#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"

namespace topo {

void checkCounters(const Checkup& checkup) {
  const auto& node = checkup.node;
  for (const auto& device : node.devices) {
    if (device.memoryErrors > 0)
      checkup
          .report(Rule::UncorrectedErrors, "{} has counted {}", describe(node, device),
                  Count(*device.memoryErrors, "uncorrected memory error"))
          .on(device.id)
          .about(DifferenceKind::MemoryErrors);
    if (device.busErrors > 0)
      checkup
          .report(Rule::UncorrectedErrors, "the PCIe link of {} has counted {}", describe(node, device),
                  Count(*device.busErrors, "uncorrected error"))
          .on(device.id)
          .about(DifferenceKind::BusErrors);
  }
  for (const auto& port : node.ports) {
    if (port.saturatedCounters.empty() || !checkup.scope.covers(port)) continue;
    checkup
        .report(Rule::CountersSaturated, "{} has filled its {} {}", describe(node, port),
                port.saturatedCounters.size() > 1 ? "counters" : "counter", listed(port.saturatedCounters))
        .onPort(node.busIdOf(port), port.label);
  }
}

}  // namespace topo
