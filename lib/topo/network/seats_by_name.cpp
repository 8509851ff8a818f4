#include "topo/network/seats_by_name.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/network/ballot.hpp"

namespace topo {
namespace {

using DeviceNames = std::vector<std::string_view>;  ///< in natural order
using NamedHosts = std::vector<const NamedHost*>;

std::size_t namesInCommon(const DeviceNames& one, const DeviceNames& other) {
  return static_cast<std::size_t>(std::ranges::count_if(
      one, [&](auto name) { return std::ranges::binary_search(other, name, naturalLess); }));
}

/// systemd names a mainboard's own Ethernet ports so. They are for management.
bool isOnBoard(std::string_view device) {
  return device.starts_with("eno");
}

bool differOnlyInDigits(std::string_view one, std::string_view other) {
  return split(one, kDigits) == split(other, kDigits);
}

/// Sorts sets of names into designs. It takes the commonest first.
class DesignFinder {
 public:
  explicit DesignFinder(const Wiring& wiring) : wiring_(wiring) {}

  void add(const DeviceNames& devices, const NamedHosts& hosts) {
    const auto closest = closestTo(devices, *hosts.front());
    if (!closest) return found(devices, hosts);
    auto& design = designs_[*closest];
    const auto shared = namesInCommon(devices, design.devices);
    const bool isWithin = shared == devices.size();
    const bool isAround = shared == design.devices.size();
    const bool isRare = hosts.size() < kQuorum || 4 * hosts.size() <= design.hosts.size();
    const bool hasMost = 2 * shared > std::max(devices.size(), design.devices.size());
    const bool isNamedAlike = differOnlyInDigits(hosts.front()->name, design.hosts.front()->name);
    bool joins = hasMost && isRare;
    if (isWithin) {
      const bool mayBeAlike = hasMost || (isNamedAlike && design.hosts.size() >= kQuorum);
      const bool lacksOne = hasMost && shared + 1 == design.devices.size();
      joins =
          mayBeAlike && (isRare || lacksOne || (2 * shared >= design.devices.size() && shareALeaf(hosts)));
    } else if (isAround && hasMost && hosts.size() >= kQuorum && shareALeaf(design.hosts) &&
               !shareALeaf(hosts, design.hosts.front())) {
      // The commoner hosts have lost a leaf together.
      design.devices = devices;
      joins = true;
    }
    if (joins) {
      design.hosts.insert(design.hosts.end(), hosts.begin(), hosts.end());
      return;
    }
    if (!isRare && (isWithin ? hasMost || isNamedAlike : hasMost && isNamedAlike && !isAround))
      seating_.likenesses.push_back({designs_.size(), *closest, shared});
    if ((hasMost || isNamedAlike) && !isRare && isAround)
      seating_.likenesses.push_back({*closest, designs_.size(), shared});
    found(devices, hosts);
  }

  Seating finish() {
    for (const auto& [devices, hosts] : designs_) {
      for (const auto* host : hosts) seat(*host, devices);
      auto& seats = seating_.designs.emplace_back().seats;
      for (const auto device : devices) seats.push_back({std::string(device)});
    }
    return std::move(seating_);
  }

 private:
  struct Draft {
    DeviceNames devices;
    NamedHosts hosts;
  };

  void found(const DeviceNames& devices, const NamedHosts& hosts) { designs_.push_back({devices, hosts}); }

  /// The design that has most of these names; of equals, one whose hosts are named like this one.
  std::optional<std::size_t> closestTo(const DeviceNames& devices, const NamedHost& host) const {
    constexpr std::size_t kMostCompared = 256;
    std::optional<std::size_t> closest;
    std::pair<std::size_t, bool> best{0, true};
    for (std::size_t index = 0; index < std::min(designs_.size(), kMostCompared); ++index) {
      const auto& design = designs_[index];
      const std::pair likeness(namesInCommon(devices, design.devices),
                               differOnlyInDigits(host.name, design.hosts.front()->name));
      if (likeness <= best) continue;
      best = likeness;
      closest = index;
    }
    return closest;
  }

  /// Whether one leaf has all these hosts, and also `with` if that is given.
  bool shareALeaf(const NamedHosts& hosts, const NamedHost* with = nullptr) const {
    return std::ranges::any_of((with != nullptr ? with : hosts.front())->ports, [&](UnitId port) {
      const auto isOnSameLeaf = [&](UnitId other) {
        return wiring_.farEndOf(other).unit == wiring_.farEndOf(port).unit;
      };
      return std::ranges::all_of(
          hosts, [&](const NamedHost* host) { return std::ranges::any_of(host->ports, isOnSameLeaf); });
    });
  }

  void seat(const NamedHost& named, const DeviceNames& devices) {
    auto& host = seating_.hosts.emplace_back(SeatedHost{named.name, seating_.designs.size()});
    host.plugs.reserve(devices.size());
    for (const auto device : devices) host.plugs.push_back({.name = std::string(device)});
    for (const auto port : named.ports) {
      const auto seat = std::ranges::find(devices, wiring_.units[port].device);
      if (seat == devices.end()) {
        if (!isOnBoard(wiring_.units[port].device)) host.spares.push_back(port);
      } else {
        host.plugs[static_cast<std::size_t>(seat - devices.begin())].cable(port, wiring_);
      }
    }
  }

  const Wiring& wiring_;
  std::vector<Draft> designs_;
  Seating seating_;
};

}  // namespace

Seating seatByName(const Wiring& wiring) {
  HostGroups<DeviceNames, const NamedHost*> byDevices;
  for (const auto& host : wiring.hosts) {
    DeviceNames devices;
    devices.reserve(host.ports.size());
    for (const auto port : host.ports) devices.emplace_back(wiring.units[port].device);
    if (!std::ranges::all_of(devices, isOnBoard)) std::erase_if(devices, isOnBoard);
    byDevices.add(std::move(devices), &host);
  }
  std::vector sets(byDevices.begin(), byDevices.end());
  std::ranges::stable_sort(sets, std::greater(),
                           [](const auto& set) { return std::pair(set.hosts.size(), set.key->size()); });
  DesignFinder finder(wiring);
  for (const auto& [devices, alike] : sets) finder.add(*devices, alike);
  auto seating = finder.finish();
  seating.derive(wiring);
  return seating;
}

}  // namespace topo
