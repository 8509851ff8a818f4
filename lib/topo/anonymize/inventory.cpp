#include "topo/anonymize/inventory.hpp"

#include "topo/anonymize/word_mask.hpp"

namespace topo {
namespace {

void maskValue(std::optional<std::string>& value, WordMask& mask) {
  if (value) value = mask.ofValue(*value);
}

void anonymizeDevice(Device& device, WordMask& mask) {
  if (!device.id) device.address = mask.ofValue(device.address);
  if (!device.accelerator) return;
  auto& accelerator = *device.accelerator;
  if (accelerator.uniqueId) accelerator.uniqueId = mask.ofUniqueId(*accelerator.uniqueId);
  for (auto* value : {&accelerator.architecture, &accelerator.simulatedAs, &accelerator.clique})
    maskValue(*value, mask);
  for (auto& link : accelerator.links) maskValue(link.variety, mask);
}

void anonymizePort(Port& port, WordMask& mask) {
  if (port.name) port.name = mask.ofText(*port.name);
  if (port.guid) port.guid = mask.standIns().forGuid(*port.guid);
  for (auto& member : port.members) member.name = mask.ofText(member.name);
}

}  // namespace

void anonymize(Inventory& node) {
  StandIns standIns;
  WordMask mask(standIns);
  if (node.name) node.name = kAnonymousHost;
  for (auto& host : node.hosts) {
    if (host.hash) host.hash = standIns.forId(*host.hash);
  }
  for (auto& numaNode : node.numaNodes) {
    maskValue(numaNode.cpu.arch, mask);
    maskValue(numaNode.cpu.vendor, mask);
  }
  for (auto& device : node.devices) anonymizeDevice(device, mask);
  for (auto* ports : {&node.ports, &node.otherPorts}) {
    for (auto& port : *ports) anonymizePort(port, mask);
  }
  if (node.libraryPath) node.libraryPath = mask.ofText(*node.libraryPath);
  for (auto& failure : node.failedSources) failure.cause = mask.ofFailure(failure.cause);
  for (auto& file : node.unreadFiles)
    file.path = file.path.starts_with("/sys/") ? standIns.inKernelText(file.path) : mask.ofText(file.path);
  node.derive();
}

}  // namespace topo
