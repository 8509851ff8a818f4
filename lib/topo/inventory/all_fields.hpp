#pragma once

#include "topo/inventory/inventory.hpp"

namespace topo {

/// Calls `visit` with each field of a part and its value, and with those of the records in it.
void visitNestedFields(auto& part, const auto& visit) {
  const auto each = [&]<class T>(const Field& field, T& value) {
    if constexpr (Records<T>) {
      for (auto& record : value) visitNestedFields(record, visit);
    } else {
      visit(field, value);
    }
  };
  visitFields(each, part);
}

/// The same for a node and all of its parts, always in one order.
void visitAllFields(Is<Inventory> auto& node, const auto& visit) {
  visitNestedFields(node, visit);
  for (auto& numaNode : node.numaNodes) visitNestedFields(numaNode, visit);
  for (auto& device : node.devices) {
    visitNestedFields(device, visit);
    if (!device.accelerator) continue;
    visitNestedFields(*device.accelerator, visit);
    for (auto& link : device.accelerator->links) visitNestedFields(link, visit);
  }
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports) visitNestedFields(port, visit);
  }
}

}  // namespace topo
