#include "topo/inventory/narrow_uplinks.hpp"

#include <algorithm>

namespace topo {
namespace {

/// The ports at and behind a device.
struct PortLoad {
  std::size_t ports = 0;
  double offered = 0;
  double passed = 0;   ///< as far as the links behind it let it through
  double fastest = 0;  ///< of one port
  bool hasGpu = false;
  bool hasJobNic = false;
  bool hasConnectX8 = false;

  void add(const PortLoad& other) {
    ports += other.ports;
    offered += other.offered;
    passed += other.passed;
    fastest = std::max(fastest, other.fastest);
    hasGpu = hasGpu || other.hasGpu;
    hasJobNic = hasJobNic || other.hasJobNic;
    hasConnectX8 = hasConnectX8 || other.hasConnectX8;
  }
};

}  // namespace

std::vector<NarrowUplink> findNarrowUplinks(const Inventory& node, const LinkFigureSource& figures) {
  std::vector<NarrowUplink> narrow;
  if (std::ranges::count(node.devices, DeviceKind::Gpu, &Device::kind) == 0) return narrow;
  // By Data Direct, a ConnectX-8 reaches the GPUs without this link.
  const bool hasSecondPath = figures.usesDataDirect && node.hasDataDirect();
  std::vector<PortLoad> loads(node.devices.size());
  for (auto device = node.devices.rbegin(); device != node.devices.rend(); ++device) {
    auto& load = loads[device->index];
    load.add({.hasGpu = device->kind == DeviceKind::Gpu,
              .hasJobNic = device->kind == DeviceKind::Nic && node.servesJobs(*device),
              .hasConnectX8 = device->ids.isConnectX8()});
    for (const auto index : device->ports) {
      if (const auto speed = figures.ofPort(node.ports[index]))
        load.add({.ports = 1, .offered = *speed, .passed = *speed, .fastest = *speed});
    }
    if (const auto link = load.hasJobNic && !load.hasGpu ? figures.ofLink(*device) : std::nullopt) {
      if (outrunsLink(load.passed, *link) && !(hasSecondPath && load.hasConnectX8))
        narrow.push_back({&*device, *link, load.ports, load.offered, outrunsLink(load.fastest, *link)});
      load.passed = std::min(load.passed, *link);
    }
    if (device->parent) loads[*device->parent].add(load);
  }
  return narrow;
}

}  // namespace topo
