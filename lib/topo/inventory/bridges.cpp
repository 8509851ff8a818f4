#include "topo/inventory/bridges.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "topo/inventory/boards.hpp"
#include "topo/inventory/peer_links.hpp"
#include "topo/machine/sysfs/acs.hpp"

namespace topo {
namespace {

/// A device with the bridges above it, the root port first.
struct BridgedDevice {
  const Device* device;
  std::vector<PciFunction> above{};

  bool sharesRootPortWith(const BridgedDevice& other) const {
    return !above.empty() && !other.above.empty() && above.front().id() == other.above.front().id();
  }
};

class BridgeFinder {
 public:
  BridgeFinder(const Inventory& node, const PciBus& bus) : node_(node) {
    for (const auto& device : node.devices) {
      const auto function = device.id ? bus.find(*device.id) : bus.end();
      if (function == bus.end() || device.kind == DeviceKind::Switch || device.isOnRequestOnly) continue;
      auto& above = devices_.emplace_back(BridgedDevice{&device}).above;
      for (auto bridge = function->second.port(); bridge; bridge = bridge->port())
        above.insert(above.begin(), *bridge);
    }
    std::ranges::sort(devices_, {}, [](const BridgedDevice& each) { return each.device->id; });
  }

  std::vector<Bridge> find() {
    for (const auto& own : devices_) {
      if (!own.device->computes()) continue;
      const auto* direct = node_.dataDirectPathOf(*own.device);
      const bool hasNearNic = std::ranges::any_of(devices_, [&](const BridgedDevice& near) {
        return own.sharesRootPortWith(near) && near.device->kind == DeviceKind::Nic;
      });
      for (const auto& other : devices_) {
        if (other.device == direct) addDataDirectPath(own, other);
        const bool isPeerOrNic = other.device->computes() || other.device->kind == DeviceKind::Nic;
        if (direct == nullptr && isPeerOrNic &&
            (own.sharesRootPortWith(other) || needsRootPorts(*own.device, hasNearNic, *other.device)))
          addPath(own, other);
      }
    }
    std::vector<Bridge> bridges;
    bridges.reserve(crossed_.size());
    for (const auto& [id, bridge] : crossed_) bridges.push_back(bridge);
    return bridges;
  }

 private:
  bool isRdmaNicForJobs(const Device& device) const {
    return std::ranges::any_of(node_.portsOf(device),
                               [](const Port* port) { return port->isRdma() && carriesJobs(port->role); });
  }

  /// Between cards without a link, and from a GPU that has no NIC below its own root port to those of its
  /// NUMA node.
  bool needsRootPorts(const Device& gpu, bool hasNearNic, const Device& other) const {
    if (!gpu.isDescribed() || tallyLinks(node_, gpu).c2c > 0 || other.physical == gpu.physical) return false;
    if (other.computes())
      return other.isDescribed() && boardOf(gpu) == nullptr && linksBetween(node_, gpu, other) == 0;
    return !hasNearNic && isRdmaNicForJobs(other) && other.numaNode == gpu.numaNode;
  }

  static auto partWays(const BridgedDevice& own, const BridgedDevice& other) {
    return std::mismatch(own.above.begin(), own.above.end(), other.above.begin(), other.above.end(),
                         [](const auto& a, const auto& b) { return a.id() == b.id(); });
  }

  void addPath(const BridgedDevice& own, const BridgedDevice& other) {
    const auto [mine, theirs] = partWays(own, other);
    for (const auto& part : {std::span(mine, own.above.end()), std::span(theirs, other.above.end())}) {
      for (const auto& bridge : part)
        add(bridge, bridge.port() ? Bridge::Place::Switch : Bridge::Place::Root, own, other);
    }
  }

  void addDataDirectPath(const BridgedDevice& gpu, const BridgedDevice& direct) {
    const auto [towardsGpu, towardsDirect] = partWays(gpu, direct);
    if (!gpu.sharesRootPortWith(direct) || towardsGpu == gpu.above.end() ||
        towardsDirect == direct.above.end())
      return;
    add(gpu.above.front(), Bridge::Place::DataDirectRoot, gpu, direct);
    add(*towardsDirect, Bridge::Place::TowardsDataDirect, gpu, direct);
    add(*towardsGpu, Bridge::Place::TowardsGpu, gpu, direct);
  }

  void add(const PciFunction& port, Bridge::Place place, const BridgedDevice& own,
           const BridgedDevice& other) {
    if (crossed_.contains(port.id())) return;
    const auto control = port.acsControl();
    crossed_.emplace(
        port.id(), Bridge{port.id(), control ? std::optional((*control & kAcsRedirects) != 0) : std::nullopt,
                          *own.device->id, *other.device->id, place, control});
  }

  const Inventory& node_;
  std::vector<BridgedDevice> devices_;
  std::map<BusId, Bridge> crossed_;
};

}  // namespace

std::vector<Bridge> readBridgesOnDirectPaths(const Inventory& node, const PciBus& bus) {
  return BridgeFinder(node, bus).find();
}

}  // namespace topo
