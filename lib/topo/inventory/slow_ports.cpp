#include "topo/inventory/slow_ports.hpp"

#include <algorithm>
#include <map>
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"

namespace topo {

std::vector<SlowPort> findSlowPorts(const Inventory& node) {
  const auto groupOf = [&](const Port& port) { return std::pair(peerGroupOf(node, port), port.linkLayer); };
  std::map<decltype(groupOf(Port{})), std::int64_t> fastest;
  for (const auto& port : node.ports) {
    auto& megabits = fastest[groupOf(port)];
    megabits = std::max(megabits, port.megabits.value_or(0));
  }
  std::vector<SlowPort> slow;
  for (const auto& port : node.ports) {
    // What manages the node runs at whatever its switch offers.
    if (!carriesJobs(port.role) || !port.megabits) continue;
    // RDMA for jobs that is slower than any is made for has trained low, even if all of its peers have too.
    const bool hasTrainedLow =
        port.isRdma() && port.megabits < kSlowestJobMegabits && node.source == Inventory::Source::Machine;
    if (const auto peers = fastest[groupOf(port)]; *port.megabits < peers || hasTrainedLow)
      slow.push_back({&port, peers});
  }
  return slow;
}

std::string describe(const Inventory& node, const SlowPort& slow) {
  const auto& [port, peersMegabits] = slow;
  return fmt::format("{} runs at {}{}", describe(node, *port), netSpeedText(*port->megabits),
                     peersMegabits > port->megabits ? " where its peers reach " + netSpeedText(peersMegabits)
                                                    : ", far below what adapters for jobs reach");
}

}  // namespace topo
