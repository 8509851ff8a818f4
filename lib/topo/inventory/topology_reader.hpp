#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// The element from which each item of an inventory was read, index for index.
struct Origins {
  std::vector<const Element*> numaNodes;
  std::vector<const Element*> devices;
  std::vector<const Element*> accelerators;  ///< by device; null for one without
  std::vector<const Element*> ports;
  std::vector<std::size_t> deviceOfElement;  ///< by the index of a `pci`
};

/// What the author of a topology means by it, whatever a library makes of it. It must have a root.
Inventory inventoryOf(const Outline& topology, Origins& origins);
Inventory inventoryOf(const Outline& topology);
Inventory inventoryOf(const Document& topology);

/// The device that was read from a `pci`; the first, if it holds several partitions.
inline const Device& deviceOf(const Inventory& node, const Origins& origins, const Element& pci) {
  return node.devices[origins.deviceOfElement[pci.index]];
}

}  // namespace topo
