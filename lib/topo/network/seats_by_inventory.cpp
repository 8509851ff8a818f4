#include "topo/network/seats_by_inventory.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/diff/designs.hpp"
#include "topo/diff/pairing.hpp"
#include "topo/fabric/path_matrix.hpp"
#include "topo/fleet/host_groups.hpp"
#include "topo/loader/own_release.hpp"
#include "topo/network/ballot.hpp"
#include "topo/network/port_finder.hpp"

namespace topo {
namespace {

/// A seat as the reference host of its design has it. Each member of a bond is one.
struct ReferenceSeat {
  const Port* port;
  std::optional<std::size_t> member;
  Seat seat;
};

std::vector<ReferenceSeat> seatsOf(const Inventory& node) {
  const PathMatrix matrix(node, releaseOf(node));
  std::map<const Port*, std::vector<std::string_view>> gpusOf;
  for (const auto& gpu : matrix.accelerators()) {
    for (const auto* net : matrix.nearestNets(gpu)) gpusOf[net->port].emplace_back(gpu.label);
  }
  std::vector<ReferenceSeat> seats;
  for (const auto& port : node.ports) {
    if (matrix.accelerators().empty() ? !port.isRdma() || port.isDown() : !gpusOf.contains(&port)) continue;
    const auto& gpus = gpusOf[&port];
    const auto gpuText = gpus.size() > 2 ? fmt::format("{} to {}", gpus.front(), gpus.back())
                                         : fmt::format("{}", fmt::join(gpus, ", "));
    if (port.members.empty()) seats.push_back({&port, std::nullopt, {port.label, gpuText}});
    for (std::size_t member = 0; member < port.members.size(); ++member)
      seats.push_back({&port, member, {port.members[member].name, gpuText}});
  }
  std::ranges::stable_sort(seats, naturalLess,
                           [](const ReferenceSeat& each) -> const std::string& { return each.seat.name; });
  if (seats.size() > kMostSeats)
    throw Error("a host has {} ports for jobs, past the limit of {}", seats.size(), kMostSeats);
  return seats;
}

/// Null if the host lacks it.
const Port* counterpartOf(const Port& port, const Pairing& pairing) {
  const auto& host = pairing.after();
  const auto* device = pairing.before().deviceOf(port);
  if (device == nullptr) {
    const auto found = std::ranges::find(host.ports, port.label, &Port::label);
    return found != host.ports.end() ? &*found : nullptr;
  }
  const auto* own = pairing.afterOf(*device);
  if (own == nullptr) return nullptr;
  if (own->ports.size() == device->ports.size())
    return &host.ports[own->ports[static_cast<std::size_t>(std::ranges::find(device->ports, port.index) -
                                                           device->ports.begin())]];
  const auto found =
      std::ranges::find(own->ports, port.number, [&](std::size_t index) { return host.ports[index].number; });
  return found != own->ports.end() ? &host.ports[*found] : nullptr;
}

Plug::Condition conditionOf(std::optional<bool> isUp) {
  if (!isUp) return Plug::Condition::Unknown;
  return *isUp ? Plug::Condition::Up : Plug::Condition::Down;
}

class InventorySeater {
 public:
  InventorySeater(const Wiring& wiring, const Fleet& fleet)
      : wiring_(wiring), fleet_(fleet), finder_(wiring, fleet.hosts) {}

  /// Hosts that have none of the reference's ports for jobs, but others, are seated as a design of their own.
  void seat(std::vector<Variant> variants, bool hasGpus, const DiffOptions& options) {
    while (!variants.empty()) {
      const auto reference = clusterAroundBest(variants, fleet_, options).reference;
      const auto seats = seatsOf(reference);
      std::vector<SeatedHost> hosts;
      std::vector<Variant> unlike;
      for (const auto& variant : variants) {
        const auto node = fleet_.inventoryOf(variant);
        const auto pairing = Pairing::likeliest(reference, node);
        const auto isShared = [&](const ReferenceSeat& each) {
          const auto* port = counterpartOf(*each.port, pairing);
          return port != nullptr && port->isRdma() == each.port->isRdma();
        };
        if (unlike.size() + 1 < variants.size() && std::ranges::none_of(seats, isShared) &&
            !seatsOf(node).empty()) {
          unlike.push_back(variant);
          continue;
        }
        for (const auto index : variant.hosts) hosts.push_back(seatHost(fleet_.hosts[index], seats, pairing));
      }
      for (const auto& port : reference.ports) {
        if (!hasGpus || !port.isRdma() || !port.isDown() || !carriesJobs(port.role) ||
            std::ranges::count(seats, &port, &ReferenceSeat::port) > 0)
          continue;
        for (const auto& host : hosts)
          hostsByGap_.add({Gap::Kind::Unplaced, "the cable of " + port.label,
                           "it is down even on the best host of the design"},
                          host.name);
      }
      add(seats, std::move(hosts), hasGpus);
      variants = std::move(unlike);
    }
  }

  Seating finish() {
    adoptNamedHosts();
    for (const auto& [gap, hosts] : hostsByGap_) seating_.gaps.emplace_back(*gap).hosts = hosts;
    seating_.derive(wiring_);
    return std::move(seating_);
  }

 private:
  SeatedHost seatHost(const HostList::Host& listed, const std::vector<ReferenceSeat>& seats,
                      const Pairing& pairing) {
    SeatedHost host{.name = listed.name, .design = seating_.designs.size(), .hasInventory = true};
    for (const auto& [usual, member, seat] : seats) {
      const auto* port = counterpartOf(*usual, pairing);
      auto& plug = host.plugs.emplace_back(Plug{.condition = Plug::Condition::Missing,
                                                .name = seat.name,
                                                .busId = pairing.before().busIdOf(*usual)});
      if (port == nullptr || (member && *member >= port->members.size())) continue;
      plug.name = member ? port->members[*member].name : port->label;
      plug.condition = conditionOf(member ? std::optional(port->members[*member].isUp) : port->isUp);
      plug.busId = pairing.after().busIdOf(*port);
      const auto adapter = member ? finder_.takeNamed(listed.name, plug.name) : finder_.take(listed, *port);
      if (adapter) plug.cable(*adapter, wiring_);
    }
    return host;
  }

  /// Keeps the seats and the hosts that the wiring shows at all.
  void add(const std::vector<ReferenceSeat>& seats, std::vector<SeatedHost> hosts, bool hasGpus) {
    SeatSet shown;
    for (const auto& host : hosts) shown |= host.cabledSeats();
    HostDesign design;
    std::map<bool, std::vector<std::string>> unshownByWeight;
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
      if (shown[seat]) {
        design.seats.push_back(seats[seat].seat);
      } else {
        unshownByWeight[hasGpus && finder_.mayShow(*seats[seat].port)].push_back(seats[seat].seat.name);
      }
    }
    for (auto& host : hosts) {
      if (host.cabledSeats().none()) {
        const bool matters = hasGpus && (shown.any() || seats.empty() || unshownByWeight.contains(true));
        hostsByGap_.add({Gap::Kind::Unplaced, "the cables",
                         "no port for jobs matches one on the network, by GUID or by name; the host may be "
                         "off, a guest, or on another subnet",
                         matters},
                        host.name);
        seating_.unplaced.push_back(host.name);
        continue;
      }
      for (const auto& [matters, names] : unshownByWeight)
        hostsByGap_.add(
            {Gap::Kind::Unplaced, "the cables of " + listed(names),
             "the input has them on no host; each subnet needs a dump of its own, and Ethernet needs LLDP",
             matters},
            host.name);
      for (auto seat = seats.size(); seat-- > 0;) {
        if (!shown[seat]) host.plugs.erase(host.plugs.begin() + static_cast<std::ptrdiff_t>(seat));
      }
      doubtSilentInterfaces(host);
      seating_.hosts.push_back(std::move(host));
    }
    if (shown.any()) seating_.designs.push_back(std::move(design));
  }

  /// An interface that is up and hears nothing may have a sound cable.
  void doubtSilentInterfaces(SeatedHost& host) {
    const auto isOnEthernet = [&](const Plug& plug) {
      return plug.isCabled() && wiring_.units[plug.adapter].isOnEthernet();
    };
    if (std::ranges::none_of(host.plugs, isOnEthernet)) return;
    for (auto& plug : host.plugs) {
      if (plug.isCabled() || plug.condition != Plug::Condition::Up) continue;
      plug.state = Plug::State::Unknown;
      hostsByGap_.add({Gap::Kind::Source, "the cable of " + plug.name,
                       "it is up, but lldpctl has heard no switch there", true},
                      host.name);
    }
  }

  /// The name that the wiring has for each seat of a design.
  std::vector<std::vector<std::string_view>> namesOfSeats() const {
    std::vector<std::vector<Ballot<std::string_view>>> ballots;
    ballots.reserve(seating_.designs.size());
    for (const auto& design : seating_.designs) ballots.emplace_back(design.seats.size());
    for (const auto& host : seating_.hosts) {
      for (std::size_t seat = 0; seat < host.plugs.size(); ++seat) {
        if (host.plugs[seat].isCabled())
          ballots[host.design][seat].add(wiring_.units[host.plugs[seat].adapter].device);
      }
    }
    std::vector<std::vector<std::string_view>> names;
    for (const auto& ofDesign : ballots) {
      auto& own = names.emplace_back();
      for (const auto& ballot : ofDesign) own.push_back(ballot.commonest().value().value);
    }
    return names;
  }

  /// The name of a single port does not tell which design a host is of, so such hosts are one of their own.
  bool adoptWithOnePort(const NamedHost& named, const std::vector<std::vector<std::string_view>>& names) {
    const std::string_view device = wiring_.units[named.ports.front()].device;
    if (std::ranges::find(names, std::vector{device}) == names.end()) return false;
    const auto [design, isNew] = designWithOnly_.try_emplace(device, seating_.designs.size());
    if (isNew) seating_.designs.push_back({.seats = {{std::string(device)}}});
    auto& host = seating_.hosts.emplace_back(SeatedHost{named.name, design->second});
    host.plugs.emplace_back(Plug{.name = std::string(device)}).cable(named.ports.front(), wiring_);
    return true;
  }

  void adoptNamedHosts() {
    const auto names = namesOfSeats();
    for (const auto& named : wiring_.hosts) {
      if (finder_.hasTakenFrom(named)) continue;
      if (named.ports.size() == 1 && adoptWithOnePort(named, names)) continue;
      SeatedHost best;
      for (std::size_t design = 0; design < names.size(); ++design) {
        SeatedHost host{named.name, design};
        for (std::size_t seat = 0; seat < names[design].size(); ++seat) {
          auto& plug = host.plugs.emplace_back(Plug{.name = seating_.designs[design].seats[seat].name});
          const auto port =
              std::ranges::find(named.ports, names[design][seat],
                                [&](UnitId id) -> std::string_view { return wiring_.units[id].device; });
          if (port != named.ports.end()) plug.cable(*port, wiring_);
        }
        const auto cabled = host.cabledSeats().count();
        if (2 * cabled > host.plugs.size() && cabled > best.cabledSeats().count()) best = std::move(host);
      }
      if (best.plugs.empty()) {
        hostsByGap_.add({Gap::Kind::Unplaced, "the rails",
                         "the host has no inventory, and its ports are not named like those of one that has"},
                        named.name);
      } else {
        seating_.hosts.push_back(std::move(best));
      }
    }
  }

  const Wiring& wiring_;
  const Fleet& fleet_;
  PortFinder finder_;
  Seating seating_;
  HostGroups<Gap> hostsByGap_;
  std::map<std::string_view, std::size_t> designWithOnly_;  ///< by the name of the port
};

}  // namespace

Seating seatByInventory(const Wiring& wiring, const Fleet& fleet) {
  const DiffOptions options{.findsCosts = false};
  InventorySeater seater(wiring, fleet);
  for (const auto& group : sortIntoDesigns(fleet, {}, options))
    seater.seat(group.variants, group.design.hasGpus(), options);
  return seater.finish();
}

}  // namespace topo
