#include "topo/network/wiring.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>
#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// `leaf1` for `MF0;leaf1:MQM8700/U1`, and `core/L16/U2` for a chip of a director.
std::string shortNameOf(std::string_view description) {
  constexpr std::string_view kManaged = "MF0;";
  description = trimmed(description);
  if (!description.starts_with(kManaged)) return std::string(description);
  description.remove_prefix(kManaged.size());
  const auto name = takeUpTo(description, ':');
  const auto chip = description.substr(std::min(description.find('/'), description.size()));
  return fmt::format("{}{}", name, chip == "/U1" ? "" : chip);
}

void nameSwitches(std::vector<Unit>& units) {
  std::unordered_map<std::string, int> uses;
  for (auto& unit : units) {
    if (unit.isSwitch()) ++uses[unit.name = shortNameOf(unit.description)];
  }
  for (auto& unit : units) {
    if (!unit.isSwitch() || (!unit.name.empty() && uses[unit.name] == 1)) continue;
    const auto id = unit.isOnEthernet() ? unit.address : fmt::format("{:#018x}", unit.guid);
    unit.name = unit.name.empty() ? "switch " + id : fmt::format("{} ({})", unit.name, id);
  }
}

void findNamedHosts(Wiring& wiring) {
  auto& hosts = wiring.hosts;
  hosts.clear();
  std::unordered_map<std::string_view, std::size_t> hostNamed;
  for (UnitId id = 0; id < wiring.units.size(); ++id) {
    const auto& name = wiring.units[id].host;
    if (name.empty() || !wiring.isAdapterOnSwitch(id)) continue;
    const auto [entry, isNew] = hostNamed.try_emplace(name, hosts.size());
    if (isNew) hosts.push_back({name});
    hosts[entry->second].ports.push_back(id);
  }
  const auto deviceOf = [&](UnitId id) -> std::string_view { return wiring.units[id].device; };
  for (auto& [name, ports] : hosts) {
    std::ranges::sort(ports, naturalLess, deviceOf);
    if (ports.size() <= NamedHost::kMostPorts &&
        std::ranges::adjacent_find(ports, {}, deviceOf) == ports.end())
      continue;
    wiring.repeatedNames.push_back(name);
    for (const auto port : std::exchange(ports, {})) wiring.units[port].host = wiring.units[port].device = "";
  }
  std::erase_if(hosts, [](const NamedHost& host) { return host.ports.empty(); });
  std::ranges::sort(hosts, naturalLess, &NamedHost::name);
}

}  // namespace

LinkRate LinkRate::parse(std::string_view width, std::string_view speed) {
  constexpr auto kSpeeds = std::to_array<std::pair<std::string_view, double>>({{"NDR", 100},
                                                                               {"HDR", 50},
                                                                               {"XDR", 200},
                                                                               {"EDR", 25},
                                                                               {"FDR", 14},
                                                                               {"FDR10", 10},
                                                                               {"QDR", 10},
                                                                               {"DDR", 5},
                                                                               {"SDR", 2.5}});
  constexpr std::array kWidths{1, 2, 4, 8, 12};
  const auto lanes = parseInteger(takeUpTo(width, 'x')).value_or(0);
  LinkRate rate{.lanes = std::ranges::count(kWidths, lanes) > 0 ? lanes : 0};
  for (const auto& [name, gigabits] : kSpeeds) {
    if (name == speed) return {.lanes = rate.lanes, .speed = name, .laneGigabits = gigabits};
  }
  return rate;
}

std::string LinkRate::str() const {
  return gigabits() > 0 ? fmt::format("{}x{} ({} Gb/s)", lanes, speed, formatNumber(gigabits()))
                        : "an unknown rate";
}

std::string Unit::key() const {
  if (!isOnEthernet()) return fmt::format("{:x}/{}", guid, port);
  return isSwitch() ? "chassis " + address : fmt::format("{} of {}", device, host);
}

void Wiring::add(Wiring other, const std::string& name) {
  if (other.units.empty()) return;
  if (units.empty()) {
    *this = std::move(other);
    return;
  }
  std::unordered_map<std::string, UnitId> unitWith;
  for (UnitId id = 0; id < units.size(); ++id) unitWith.emplace(units[id].key(), id);
  std::vector<UnitId> ownId;
  for (auto& unit : other.units) {
    const auto [entry, isNew] = unitWith.try_emplace(unit.key(), units.size());
    if (isNew) units.push_back(std::move(unit));
    ownId.push_back(entry->second);
  }
  using Outlet = std::pair<UnitId, std::uint32_t>;
  std::map<Outlet, Outlet> farOf;
  for (const auto& [near, far, rate] : cables) {
    farOf[{near.unit, near.number}] = {far.unit, far.number};
    farOf[{far.unit, far.number}] = {near.unit, near.number};
  }
  for (auto& cable : other.cables) {
    const Outlet near{cable.near.unit = ownId[cable.near.unit], cable.near.number};
    const Outlet far{cable.far.unit = ownId[cable.far.unit], cable.far.number};
    const auto known = farOf.find(near);
    if (known != farOf.end() && known->second == far) continue;
    if (known != farOf.end() || farOf.contains(far))
      throw Error(
          "{}: it cables \"{}\" otherwise than another dump does; to compare two dumps, give the earlier to "
          "--baseline",
          name, units[near.first].description);
    cables.push_back(std::move(cable));
  }
}

void Wiring::derive() {
  nameSwitches(units);
  for (CableId id = 0; id < cables.size(); ++id) {
    auto& cable = cables[id];
    if (units[cable.near.unit].isSwitch() && !units[cable.far.unit].isSwitch())
      std::swap(cable.near, cable.far);
    units[cable.near.unit].cable = units[cable.far.unit].cable = id;
  }
  findNamedHosts(*this);
}

std::string Wiring::nameOf(UnitId id) const {
  const auto& unit = units[id];
  if (unit.isSwitch()) return unit.name;
  if (unit.host.empty()) return fmt::format("{} ({:#018x})", trimmed(unit.description), unit.guid);
  return fmt::format("{} {}", unit.host, unit.device);
}

std::string Wiring::nameOf(const Cable::End& end) const {
  return units[end.unit].isSwitch() ? fmt::format("{} port {}", nameOf(end.unit), end.portName())
                                    : nameOf(end.unit);
}

}  // namespace topo
