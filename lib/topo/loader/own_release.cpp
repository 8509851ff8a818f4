#include "topo/loader/own_release.hpp"

#include "topo/inventory/machine_facts.hpp"
#include "topo/inventory/topology_reader.hpp"
#include "topo/inventory/topology_writer.hpp"

#include <algorithm>
#include <string>

namespace topo {

const Release& releaseOf(const Inventory& node) {
  return releaseOfFile(std::to_string(fileVersionOf(node.dialect)));
}

const Release& releaseOf(const Document& topology) {
  return releaseOfFile(get(topology.root(), Key::Version).value_or(""));
}

Inventory withUnplacedAsInFile(Inventory node) {
  const int home = releaseOf(node).nodeOfUnplacedDevices;
  const bool hasUnplaced =
      std::ranges::any_of(node.numaNodes, [](const NumaNode& each) { return !each.number; });
  if (node.source == Inventory::Source::File || home < 0 || !hasUnplaced) return node;
  auto placed = inventoryOf(topologyOf(node, home));
  addFactsFrom(placed, node);
  return placed;
}

}  // namespace topo
