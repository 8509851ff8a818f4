#include "topo/inventory/bridges.hpp"

#include <algorithm>
#include <map>

namespace topo {
namespace {

/// The root port first.
std::vector<PciFunction> bridgesAbove(const PciFunction& function) {
  std::vector<PciFunction> bridges;
  for (auto bridge = function.port(); bridge; bridge = bridge->port())
    bridges.insert(bridges.begin(), *bridge);
  return bridges;
}

}  // namespace

std::vector<Bridge> readBridgesOnDirectPaths(const PciBus& bus) {
  std::vector<std::pair<const PciFunction*, std::vector<PciFunction>>> devices;
  for (const auto& [id, function] : bus) {
    if ((isAccelerator(function.kind()) || function.kind() == DeviceKind::Nic) &&
        !function.hasVisibleParent())
      devices.emplace_back(&function, bridgesAbove(function));
  }
  std::map<BusId, Bridge> crossed;
  for (const auto& [accelerator, above] : devices) {
    if (!isAccelerator(accelerator->kind())) continue;
    for (const auto& [other, otherAbove] : devices) {
      const auto [mine, theirs] =
          std::mismatch(above.begin(), above.end(), otherAbove.begin(), otherAbove.end(),
                        [](const auto& a, const auto& b) { return a.id() == b.id(); });
      if (mine == above.begin()) continue;  // they meet at the CPU anyway
      for (const auto& part : {std::span(mine, above.end()), std::span(theirs, otherAbove.end())}) {
        for (const auto& bridge : part) {
          if (!crossed.contains(bridge.id()))
            crossed.emplace(bridge.id(), Bridge{bridge.id(), bridge.redirectsPeerTraffic(), accelerator->id(),
                                                other->id()});
        }
      }
    }
  }
  std::vector<Bridge> bridges;
  bridges.reserve(crossed.size());
  for (const auto& [id, bridge] : crossed) bridges.push_back(bridge);
  return bridges;
}

}  // namespace topo
