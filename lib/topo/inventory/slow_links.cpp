#include "topo/inventory/slow_links.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include <set>
#include "topo/base/text.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/narrow_uplinks.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/roles.hpp"

namespace topo {
namespace {

constexpr PcieLink kEmulatedLink{1, 1};
/// An uplink of half a device's bandwidth is a common design.
constexpr double kFarSlower = 4;

/// What lies at and behind a device.
struct Behind {
  std::size_t accelerators = 0;
  std::size_t jobNics = 0;
  PcieLink widest{};  ///< of any of those, as far as no slow uplink has cut it down
  double ports = 0;   ///< GB/s
  bool hasPortOfUnknownSpeed = false;

  bool isEmpty() const { return accelerators + jobNics == 0; }
  void add(const Behind& other) {
    accelerators += other.accelerators;
    jobNics += other.jobNics;
    if (other.widest.bandwidth() > widest.bandwidth()) widest = other.widest;
    ports += other.ports;
    hasPortOfUnknownSpeed = hasPortOfUnknownSpeed || other.hasPortOfUnknownSpeed;
  }
};

class SlowLinkFinder {
 public:
  explicit SlowLinkFinder(const Inventory& node) : node_(node), behind_(node.devices.size()) {}

  std::vector<SlowLink> find() {
    comparable_.reserve(node_.devices.size());
    for (auto device = node_.devices.rbegin(); device != node_.devices.rend(); ++device) visit(*device);
    compareWithPeers();
    compareWithPorts();
    std::ranges::stable_sort(found_, {}, &SlowLink::device);
    return std::move(found_);
  }

 private:
  /// Each device after those behind it.
  void visit(const Device& device) {
    auto& behind = behind_[device.index];
    if (device.ids.isIntegratedGpu()) return;
    if (node_.servesJobs(device)) addEndpoint(device, behind);
    if (device.isPhysical() && device.hasTrainedLow())
      add(device, SlowLink::Reason::BelowMaximum, device.currentLink(), device.maximumLink);
    if (device.isPhysical() && !behind.isEmpty() && !isInsideOneChip(device)) judgeMaximum(device, behind);
    if (device.parent) behind_[*device.parent].add(behind);
  }

  void addEndpoint(const Device& device, Behind& behind) const {
    if (device.isPhysical()) ++(device.computes() ? behind.accelerators : behind.jobNics);
    behind.widest = device.maximumLink;
    behind.hasPortOfUnknownSpeed = !device.computes() && device.ports.empty();
    for (const auto index : device.ports) {
      const auto& port = node_.ports[index];
      behind.ports += netBandwidth(port.megabits.value_or(0));
      behind.hasPortOfUnknownSpeed = behind.hasPortOfUnknownSpeed || (!port.megabits && !port.isDown());
    }
  }

  /// The link between the two levels of one switch is no wire, whatever it says of itself.
  bool isInsideOneChip(const Device& device) const {
    return device.parent && generationOfSharedSwitch(node_.parentOf(device)->ids, device.ids);
  }

  void judgeMaximum(const Device& device, Behind& behind) {
    const auto link = device.bestLink();
    const auto bandwidth = link.bandwidth();
    if (!bandwidth) return;
    if (device.kind == DeviceKind::Switch && *bandwidth * kFarSlower <= behind.widest.bandwidth()) {
      add(device, SlowLink::Reason::BelowDevicesBehind, link, behind.widest);
      behind.widest = link;
    } else if (device.maximumLink == kEmulatedLink) {
      add(device, SlowLink::Reason::Emulated, device.maximumLink, {});
    } else {
      comparable_.push_back({designOf(device), *bandwidth, &device});
    }
  }

  /// Devices are alike if they are of one model and, for switches, have as much behind them.
  using Design = std::tuple<DeviceModel, std::size_t, std::size_t, std::size_t>;
  Design designOf(const Device& device) const {
    const auto& behind = behind_[device.index];
    return {modelOf(device), behind.accelerators, behind.jobNics, device.descendantCount};
  }

  void compareWithPeers() {
    std::ranges::sort(comparable_, [](const Comparable& a, const Comparable& b) {
      return a.design != b.design ? a.design < b.design : a.bandwidth < b.bandwidth;
    });
    for (auto first = comparable_.begin(); first != comparable_.end();) {
      const auto end = std::find_if(first, comparable_.end(),
                                    [&](const auto& each) { return each.design != first->design; });
      // The GPUs of a board are all built alike, so there the best is the usual one, however few have it.
      const auto& usual = boardOf(*first->device) != nullptr ? end[-1] : first[(end - first) / 2];
      for (auto each = first; each->bandwidth < usual.bandwidth; ++each) {
        if (isHeldBack(*each->device))
          add(*each->device, SlowLink::Reason::BelowPeers, each->device->bestLink(),
              usual.device->bestLink());
      }
      first = end;
    }
  }

  /// Only of the links that have no other fault.
  void compareWithPorts() {
    std::vector<std::optional<double>> bandwidths(node_.devices.size());
    for (const auto& each : comparable_) bandwidths[each.device->index] = each.bandwidth;
    for (const auto& slow : found_) {
      if (slow.reason == SlowLink::Reason::BelowPeers) bandwidths[slow.device->index].reset();
    }
    const auto linksOfAdapter = countLinksOfAdapters();
    const auto shareOf = [&](const Port& port) {
      const auto links = linksOfAdapter.find(port.guid);
      return netBandwidth(port.megabits.value_or(0)) / (links != linksOfAdapter.end() ? links->second : 1);
    };
    const LinkFigureSource figures{[&](const Device& device) { return bandwidths[device.index]; }, shareOf};
    for (const auto& narrow : findNarrowUplinks(node_, figures)) {
      if (narrow.isOutrunByOnePort && !narrow.device->ports.empty())
        add(*narrow.device, SlowLink::Reason::BelowPort, narrow.device->bestLink(), {});
    }
  }

  /// An adapter may show each port on two PCIe links, as on the GB10 and with Socket Direct. Its devices then
  /// have one GUID.
  std::map<std::optional<std::uint64_t>, int> countLinksOfAdapters() const {
    std::set<std::pair<std::uint64_t, std::size_t>> links;
    for (const auto& port : node_.ports) {
      if (port.guid > 0U && port.device && port.isRdma())
        links.emplace(*port.guid, node_.deviceOf(port)->physical);
    }
    std::map<std::optional<std::uint64_t>, int> counts;
    for (const auto& [guid, device] : links) ++counts[guid];
    std::erase_if(counts, [](const auto& count) { return count.second != 2; });
    return counts;
  }

  /// A NIC in a smaller slot loses nothing if its ports still fit.
  bool isHeldBack(const Device& device) const {
    const auto& behind = behind_[device.index];
    return behind.accelerators > 0 || behind.hasPortOfUnknownSpeed ||
           outrunsLink(behind.ports, *device.bestLink().bandwidth());
  }

  void add(const Device& device, SlowLink::Reason reason, PcieLink actual, PcieLink expected) {
    const bool isOnlySpeed =
        (reason == SlowLink::Reason::BelowMaximum || reason == SlowLink::Reason::BelowPeers) &&
        !(actual.lanes < expected.lanes);

    found_.push_back({&device, reason, actual, expected, isOnlySpeed && mayBeIdle(node_, device)});
  }

  struct Comparable {
    Design design;
    double bandwidth;
    const Device* device;
  };

  const Inventory& node_;
  std::vector<Behind> behind_;
  std::vector<Comparable> comparable_;
  std::vector<SlowLink> found_;
};

}  // namespace

std::vector<SlowLink> findSlowLinks(const Inventory& node) {
  return SlowLinkFinder(node).find();
}

bool leadsToOneGpu(const Inventory& node, const Device& device) {
  std::optional<std::size_t> gpu;
  for (const auto& each : node.branchOf(device)) {
    if (each.kind == DeviceKind::Switch) continue;
    if (each.kind != DeviceKind::Gpu || gpu.value_or(each.physical) != each.physical) return false;
    gpu = each.physical;
  }
  return gpu.has_value();
}

bool mayBeIdle(const Inventory& node, const Device& device) {
  const auto isBusy = [](const Device& each) { return each.accelerator && each.accelerator->isBusy == true; };
  return leadsToOneGpu(node, device) && std::ranges::none_of(node.branchOf(device), isBusy);
}

bool leadsToJobDevice(const Inventory& node, const Device& device) {
  const auto branch = node.branchOf(device);
  return std::any_of(branch.begin(), branch.end(), [&](const auto& each) { return node.servesJobs(each); });
}

}  // namespace topo
