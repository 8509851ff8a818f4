#include "topo/diff/ledger.hpp"

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"

namespace topo {

Part partOf(const Inventory& node, const Device& device) {
  std::vector<std::string> labels;
  for (const auto* port : node.portsOf(device)) labels.push_back(port->label);
  return {Part::Kind::Device,     device.kind,   device.host, device.address,
          describe(node, device), listed(labels)};
}

Part partOf(const Inventory& node, const Port& port) {
  const auto host = node.nodeOf(port).host;
  return {Part::Kind::Port, DeviceKind::Nic, host, port.label, describe(node, port)};
}

Part partOf(const Inventory& node, const NumaNode& numaNode) {
  return {Part::Kind::NumaNode, DeviceKind::Other, numaNode.host,
          std::to_string(numaNode.number.value_or(-1)), describe(numaNode) + hostSuffix(node, numaNode.host)};
}

Part Ledger::partOnHost(const Device& device) const {
  const auto* partner = pairing.afterOf(device);
  return partner != nullptr ? partOf(pairing.after(), *partner) : partOf(pairing.before(), device);
}

Difference& Ledger::add(DifferenceKind kind, const Device& device, Compared before, Compared after) {
  const auto* partner = kind != DifferenceKind::Moved ? pairing.afterOf(device) : nullptr;
  return add({{kind, partner != nullptr ? partOnHost(device) : partOf(pairing.before(), device),
               partner != nullptr ? partner->id : device.id, std::move(before), std::move(after)},
              &device});
}

Difference& Ledger::add(DifferenceKind kind, const Port& port, const Port* partner, Compared before,
                        Compared after) {
  const auto& node = partner != nullptr ? pairing.after() : pairing.before();
  const auto& named = partner != nullptr ? *partner : port;
  return add({{kind, partOf(node, named), node.busIdOf(named), std::move(before), std::move(after)},
              nullptr,
              &port});
}

Difference& Ledger::add(DifferenceKind kind, const NumaNode& numaNode, Compared before, Compared after) {
  return add({{kind, partOf(pairing.before(), numaNode), std::nullopt, std::move(before), std::move(after)}});
}

}  // namespace topo
