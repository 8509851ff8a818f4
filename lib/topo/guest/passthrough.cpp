#include "topo/guest/passthrough.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/machine/source/stand_ins.hpp"

namespace topo {
namespace {

using Devices = std::vector<const Device*>;

std::optional<std::string> uniqueIdOf(const Inventory& node, const Device& device) {
  auto id = device.accelerator ? lowerCase(device.accelerator->uniqueId.value_or("")) : "";
  for (const auto* port : node.portsOf(device)) {
    // For a socket the libraries write its number as the guid.
    if (port->guid.value_or(0) != 0 && port->number != 0) id = fmt::format("{:x}", *port->guid);
  }
  return id.empty() || isStandInId(id) ? std::nullopt : std::optional(id);
}

std::set<std::int64_t> numaNumbersOf(const Inventory& node) {
  std::set<std::int64_t> numbers;
  for (const auto& numaNode : node.numaNodes) {
    if (numaNode.number) numbers.insert(*numaNode.number);
  }
  return numbers;
}

class DevicePairer {
 public:
  DevicePairer(const Inventory& host, const Inventory& guest)
      : hostNode_(host), guestNode_(guest), host_(host.endpoints()), guest_(guest.endpoints()) {}

  void pairByMap(const DeviceMap& map) {
    const auto take = [](Devices& devices, BusId id, std::string_view side, const std::string& place,
                         std::string_view hint) {
      const auto found = std::ranges::find(devices, id, &Device::id);
      if (found == devices.end())
        throw Error("{}: the {} has no GPU, NPU or NIC at {}{}", place, side, id.str(), hint);
      const auto* device = *found;
      devices.erase(found);
      return device;
    };
    for (const auto& line : map) {
      const auto* host =
          take(host_, line.host, "host", line.place, "; for a virtual function, give its parent's bus id");
      const auto* guest = take(guest_, line.guest, "guest", line.place, "");
      if (host->kind != guest->kind)
        throw Error("{}: pairs the host's {} with the guest's {}", line.place, describe(hostNode_, *host),
                    describe(guestNode_, *guest));
      pairs_.push_back({host, guest, Evidence::Map});
    }
  }

  enum class IfUnequal : std::uint8_t { Wait, AskForMap };

  /// Sorts the unpaired devices into groups by `keyOf`, and pairs the groups that are as large on both sides.
  void pairGroups(const auto& keyOf, Evidence ifAlone, IfUnequal ifUnequal) {
    std::map<std::pair<DeviceKind, std::string>, std::pair<Devices, Devices>> groups;
    for (const auto* device : host_) {
      if (const std::optional<std::string> key = keyOf(hostNode_, *device))
        groups[{device->kind, *key}].first.push_back(device);
    }
    for (const auto* device : guest_) {
      if (const std::optional<std::string> key = keyOf(guestNode_, *device))
        groups[{device->kind, *key}].second.push_back(device);
    }
    for (const auto& [key, group] : groups) {
      const auto& [hosts, guests] = group;
      if (hosts.size() != guests.size()) {
        if (ifUnequal == IfUnequal::AskForMap && !hosts.empty() && !guests.empty())
          refuseToGuess(hosts, guests);
        continue;
      }
      // The ports of an adapter and the partitions of a GPU share its id, and their order does not matter.
      const auto evidence = hosts.size() == 1 || ifAlone == Evidence::UniqueId ? ifAlone : Evidence::BusOrder;
      for (std::size_t i = 0; i < hosts.size(); ++i) {
        pairs_.push_back({hosts[i], guests[i], evidence});
        std::erase(host_, hosts[i]);
        std::erase(guest_, guests[i]);
      }
    }
  }

  /// Whether either side lacks vendors altogether, as a hand-written file may.
  bool lacksIds() const {
    const auto lacks = [](const Devices& devices) {
      return std::ranges::none_of(devices,
                                  [](const Device* device) { return device->ids.vendor.has_value(); });
    };
    return lacks(host_) || lacks(guest_);
  }

  /// A hypervisor that says nothing leaves every device on node 0 or on none, whichever socket it came from.
  /// Nor are the guest's nodes the host's if a device that is paired already contradicts that.
  bool guestShowsLocality() const {
    const auto isPlaced = [&](const Device* device) { return guestNode_.nodeOf(*device).number > 0; };
    const auto keepsItsNode = [&](const Passthrough& pair) {
      return hostNode_.nodeOf(*pair.host).number == guestNode_.nodeOf(*pair.guest).number;
    };
    return (std::ranges::any_of(guest_, isPlaced) ||
            std::ranges::any_of(pairs_, isPlaced, &Passthrough::guest)) &&
           std::ranges::all_of(pairs_, keepsItsNode);
  }

  std::vector<Passthrough> pairs() {
    std::ranges::sort(pairs_, {}, [](const Passthrough& pair) { return pair.host->id; });
    return std::move(pairs_);
  }

 private:
  [[noreturn]] static void refuseToGuess(const Devices& hosts, const Devices& guests) {
    const auto kind = nameOf(hosts.front()->kind);
    throw Error(
        "the pairing is ambiguous: the guest has {} ({}) where the host has {} alike ({}); pair them in "
        "--map FILE, with a host's bus id and the guest's on each line",
        counted(guests.size(), kind), listedAddresses(guests, 8), hosts.size(), listedAddresses(hosts, 8));
  }

  const Inventory& hostNode_;
  const Inventory& guestNode_;
  // The devices that are not paired yet.
  Devices host_;
  Devices guest_;
  std::vector<Passthrough> pairs_;
};

}  // namespace

std::vector<Passthrough> pairWithHost(const Inventory& host, const Inventory& guest, const DeviceMap& map) {
  using enum DevicePairer::IfUnequal;
  DevicePairer pairer(host, guest);
  pairer.pairByMap(map);
  pairer.pairGroups(uniqueIdOf, Evidence::UniqueId, Wait);

  const auto vendor = [](const Inventory& /*node*/, const Device& device) {
    return std::to_string(device.ids.vendor.value_or(0));
  };
  const bool byKindAlone = pairer.lacksIds();
  const auto model = [&](const Inventory& node, const Device& device) {
    return byKindAlone ? "" : fmt::format("{}:{}", vendor(node, device), device.ids.device.value_or(0));
  };
  if (numaNumbersOf(host) == numaNumbersOf(guest) && pairer.guestShowsLocality()) {
    const auto modelOnNode = [&](const Inventory& node, const Device& device) {
      return fmt::format("{}@{}", model(node, device), node.nodeOf(device).number.value_or(-1));
    };
    pairer.pairGroups(modelOnNode, Evidence::OnlyOneOfItsKind, Wait);
  }
  pairer.pairGroups(model, Evidence::OnlyOneOfItsKind, AskForMap);
  // A virtual function has its parent's vendor, but a device id of its own.
  pairer.pairGroups(vendor, Evidence::BusOrder, AskForMap);
  return pairer.pairs();
}

}  // namespace topo
