#include "topo/guest/passthrough.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topo/base/text.hpp"
#include "topo/machine/anonymize.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

using Devices = std::vector<const Element*>;

std::optional<std::string> uniqueIdOf(const Element& pci) {
  std::string id;
  if (const auto* accelerator = acceleratorOf(pci)) id = lowerCase(accelerator->text(Key::UniqueId));
  for (const auto* net : netsOf(pci)) {
    // For a socket the libraries write its number as the guid.
    const auto guid = parseInteger<std::uint64_t>(net->text(Key::Guid), 16).value_or(0);
    if (guid != 0 && numberOf(*net, Key::Port) != 0) id = fmt::format("{:x}", guid);
  }
  return id.empty() || isStandInId(id) ? std::nullopt : std::optional(id);
}

std::set<std::int64_t> numaIdsOf(const Outline& outline) {
  std::set<std::int64_t> ids;
  for (const auto* cpu : outline.all(Tag::Cpu)) {
    if (const auto id = numaNodeOf(*cpu); id >= 0) ids.insert(*id);
  }
  return ids;
}

class DevicePairer {
 public:
  DevicePairer(const Outline& host, const Outline& guest)
      : host_(devicesOf(host)), guest_(devicesOf(guest)) {}

  void pairByMap(const DeviceMap& map) {
    const auto take = [](Devices& devices, BusId id, std::string_view side, const std::string& place) {
      const auto found =
          std::find_if(devices.begin(), devices.end(), [&](const auto* pci) { return busIdOf(*pci) == id; });
      if (found == devices.end())
        throw Error("{}: the {} has no GPU, NPU or NIC at {}", place, side, id.str());
      const auto* pci = *found;
      devices.erase(found);
      return pci;
    };
    for (const auto& line : map) {
      const auto* host = take(host_, line.host, "host", line.place);
      const auto* guest = take(guest_, line.guest, "guest", line.place);
      if (kindOf(*host) != kindOf(*guest))
        throw Error("{}: pairs the host's {} with the guest's {}", line.place, describe(*host),
                    describe(*guest));
      pairs_.push_back({host, guest, Evidence::Map});
    }
  }

  enum class IfUnequal : std::uint8_t { Wait, AskForMap };

  /// Sorts the unpaired devices into groups by `keyOf`, and pairs the groups that are as large on both sides.
  void pairGroups(const auto& keyOf, Evidence ifAlone, IfUnequal ifUnequal) {
    std::map<std::pair<DeviceKind, std::string>, std::pair<Devices, Devices>> groups;
    for (const auto* pci : host_) {
      if (const std::optional<std::string> key = keyOf(*pci))
        groups[{kindOf(*pci), *key}].first.push_back(pci);
    }
    for (const auto* pci : guest_) {
      if (const std::optional<std::string> key = keyOf(*pci))
        groups[{kindOf(*pci), *key}].second.push_back(pci);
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
      return std::none_of(devices.begin(), devices.end(), [](const auto* pci) { return idsOf(*pci).vendor; });
    };
    return lacks(host_) || lacks(guest_);
  }

  /// A hypervisor that says nothing leaves every device on node 0 or on none, whichever socket it came from.
  /// Nor are the guest's nodes the host's if a device that is paired already contradicts that.
  bool guestShowsLocality() const {
    const auto isPlaced = [](const Element* pci) { return numaNodeOf(*pci) > 0; };
    return (std::any_of(guest_.begin(), guest_.end(), isPlaced) ||
            std::any_of(pairs_.begin(), pairs_.end(),
                        [&](const auto& pair) { return isPlaced(pair.guest); })) &&
           std::all_of(pairs_.begin(), pairs_.end(),
                       [](const auto& pair) { return numaNodeOf(*pair.host) == numaNodeOf(*pair.guest); });
  }

  std::vector<Passthrough> pairs() {
    std::sort(pairs_.begin(), pairs_.end(),
              [](const auto& a, const auto& b) { return busIdOf(*a.host) < busIdOf(*b.host); });
    return std::move(pairs_);
  }

 private:
  [[noreturn]] static void refuseToGuess(const Devices& hosts, const Devices& guests) {
    const auto addresses = [](const Devices& devices) {
      std::vector<std::string> ids;
      ids.reserve(devices.size());
      for (const auto* pci : devices) ids.emplace_back(pci->text(Key::BusId));
      return listed(ids, 8);
    };
    const auto kind = nameOf(kindOf(*hosts.front()));
    throw Error(
        "the pairing is ambiguous: the guest has {} ({}) where the host has {} alike ({}); give --map FILE, "
        "with a host's bus id and the guest's on each line",
        counted(guests.size(), kind), addresses(guests), hosts.size(), addresses(hosts));
  }

  Devices host_;
  Devices guest_;
  std::vector<Passthrough> pairs_;
};

}  // namespace

std::vector<const Element*> devicesOf(const Outline& outline) {
  auto devices = outline.all(Tag::Pci);
  std::erase_if(devices, [](const auto* pci) {
    return kindOf(*pci) == DeviceKind::Switch || kindOf(*pci) == DeviceKind::Other;
  });
  std::stable_sort(devices.begin(), devices.end(),
                   [](const auto* a, const auto* b) { return busIdOf(*a) < busIdOf(*b); });
  return devices;
}

std::vector<Passthrough> pairWithHost(const Outline& host, const Outline& guest, const DeviceMap& map) {
  using enum DevicePairer::IfUnequal;
  DevicePairer pairer(host, guest);
  pairer.pairByMap(map);
  pairer.pairGroups(uniqueIdOf, Evidence::UniqueId, Wait);

  const auto vendor = [&](const Element& pci) { return std::to_string(idsOf(pci).vendor.value_or(0)); };
  const bool byKindAlone = pairer.lacksIds();
  const auto model = [&](const Element& pci) {
    return byKindAlone ? "" : fmt::format("{}:{}", vendor(pci), idsOf(pci).device.value_or(0));
  };
  if (numaIdsOf(host) == numaIdsOf(guest) && pairer.guestShowsLocality()) {
    const auto modelOnNode = [&](const Element& pci) {
      return fmt::format("{}@{}", model(pci), numaNodeOf(pci).value_or(-1));
    };
    pairer.pairGroups(modelOnNode, Evidence::OnlyOneOfItsKind, Wait);
  }
  pairer.pairGroups(model, Evidence::OnlyOneOfItsKind, AskForMap);
  // A virtual function has its parent's vendor, but a device id of its own.
  pairer.pairGroups(vendor, Evidence::BusOrder, AskForMap);
  return pairer.pairs();
}

}  // namespace topo
