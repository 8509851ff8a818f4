#include "topo/detect/passing_faults.hpp"

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/inventory/roles.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {
namespace {

void addSlowPorts(const Inventory& node, PassingFaults& found) {
  for (const auto& slow : findSlowPorts(node)) {
    if (!slow.port->device) continue;
    found.devices.insert(node.deviceOf(*slow.port));
    found.faults.push_back(describe(node, slow));
  }
  // What seems to manage the node may be a port for jobs that has trained low, and has no peer to show it.
  for (const auto& port : node.ports) {
    if (port.device && port.isRdma() && port.megabits.value_or(kSlowestJobMegabits) < kSlowestJobMegabits)
      found.devices.insert(node.deviceOf(port));
  }
}

/// The GPUs whose own list of links is, or may be, short.
std::set<const Device*> findGpusShortOfLinks(const Inventory& node, std::vector<std::string>& faults) {
  std::set<const Device*> gpus;
  for (const auto& shortfall : findLinkShortfalls(node)) {
    if (shortfall.device->kind != DeviceKind::Gpu) continue;
    gpus.insert(shortfall.device);
    faults.push_back(describe(node, shortfall));
  }
  for (const auto& gpu : node.devices) {
    if (gpu.kind != DeviceKind::Gpu || !gpu.isPhysical() || gpu.isHeldForOthers()) continue;
    const bool hasLinksDown = gpu.showsLinks() && gpu.hasLinksDown();
    // A card's links wait for bridges that it may not have.
    if (hasLinksDown && boardOf(gpu) != nullptr && gpu.accelerator->linksUp > 0 && !gpus.contains(&gpu))
      faults.push_back(fmt::format("{} has {} down", describe(node, gpu),
                                   counted(*gpu.linksDue() - *gpu.accelerator->linksUp, "link")));
    const bool hasC2cDown = gpu.accelerator && gpu.accelerator->hasC2cLinksDown();
    if (hasC2cDown && !gpus.contains(&gpu)) faults.push_back(describe(node, gpu) + " has C2C links down");
    if (hasLinksDown || hasC2cDown || !gpu.showsLinks()) gpus.insert(&gpu);
  }
  return gpus;
}

/// Whether the node has others of its model that a driver describes. One that only drives a console has none.
bool hasDescribedNamesake(const Inventory& node, const Device& gpu) {
  return std::ranges::any_of(node.devices, [&](const Device& other) {
    return other.accelerator && other.ids.vendor == gpu.ids.vendor && other.ids.device == gpu.ids.device;
  });
}

void addDoubtfulGpus(const Inventory& node, PassingFaults& found) {
  auto lacking = node.hidesDevices ? std::set<const Device*>() : findGpusShortOfLinks(node, found.faults);
  std::erase_if(lacking, [&](const Device* gpu) { return !hasDescribedNamesake(node, *gpu); });
  auto boards = findBoardShortfalls(node);
  std::erase_if(boards, [](const BoardShortfall& each) { return each.mayBeShare; });
  for (const auto& shortfall : boards) found.faults.push_back(describe(shortfall));
  for (const auto& gpu : node.devices) {
    if (gpu.kind != DeviceKind::Gpu || !gpu.accelerator) continue;
    // A link that one end finds out and the other does not list stops the job, so linked GPUs go together.
    const auto& physical = node.devices[gpu.physical];
    const bool listsPeers = tallyLinks(node, physical).toPeers > 0 || gpu.isPartition();
    if (node.hidesDevices || !boards.empty() || lacking.contains(&physical) ||
        (listsPeers && !lacking.empty()))
      found.devices.insert(&gpu);
  }
}

}  // namespace

PassingFaults findPassingFaults(const Inventory& node) {
  PassingFaults found;
  addDoubtfulGpus(node, found);
  addSlowPorts(node, found);
  return found;
}

}  // namespace topo
