#include "topo/network/changes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include <tuple>
#include "topo/base/error.hpp"

namespace topo {
namespace {

using ChangeKind = WiringChanges::Change::Kind;
using SwitchPort = std::tuple<UnitId, std::uint32_t, std::string_view>;

/// InfiniBand's ports go by their numbers, since only some forms of a dump have their labels.
SwitchPort switchPortOf(UnitId unit, const Cable::End& end, const Wiring& wiring) {
  return {unit, end.number, wiring.units[unit].isOnEthernet() ? std::string_view(end.label) : ""};
}

/// Empty if only its GUID tells it from others.
std::string lastingNameOf(const Unit& unit) {
  if (unit.isSwitch()) return unit.name;
  return unit.host.empty() ? "" : unit.host + ' ' + unit.device;
}

std::vector<std::optional<UnitId>> matchUnits(const Wiring& before, const Wiring& now) {
  // Ports that were given one GUID are paired in their order.
  std::multimap<std::string, UnitId> withKey;
  for (UnitId id = 0; id < now.units.size(); ++id) withKey.emplace(now.units[id].key(), id);
  std::vector<std::optional<UnitId>> unitNow(before.units.size());
  for (UnitId id = 0; id < before.units.size(); ++id) {
    const auto key = before.units[id].key();
    if (const auto found = withKey.lower_bound(key); found != withKey.end() && found->first == key)
      unitNow[id] = withKey.extract(found).mapped();
  }
  std::unordered_map<std::string, UnitId> newWithName;
  for (const auto& [key, id] : withKey) newWithName.emplace(lastingNameOf(now.units[id]), id);
  newWithName.erase("");
  for (UnitId id = 0; id < before.units.size(); ++id) {
    if (unitNow[id]) continue;
    if (const auto found = newWithName.extract(lastingNameOf(before.units[id]))) unitNow[id] = found.mapped();
  }
  return unitNow;
}

/// An aggregation node is a part of its switch.
bool isInsideSwitch(const Cable& cable, const Wiring& wiring) {
  return wiring.units[cable.near.unit].kind == Unit::Kind::AggregationNode;
}

class CableMatcher {
 public:
  CableMatcher(WiringChanges& changes, const Wiring& now)
      : changes_(changes), before_(changes.baseline), now_(now), isMatched_(now.cables.size()) {
    for (CableId id = 0; id < now.cables.size(); ++id) {
      for (const auto* end : {&now.cables[id].near, &now.cables[id].far}) {
        if (now.units[end->unit].isSwitch()) cableOn_.emplace(switchPortOf(end->unit, *end, now), id);
      }
    }
  }

  void match() {
    std::vector<CableId> changed;
    for (CableId id = 0; id < before_.cables.size(); ++id) {
      if (!isInsideSwitch(before_.cables[id], before_) && !matchInPlace(id)) changed.push_back(id);
    }
    // An adapter's cable is where the adapter is, so those come before any that are known only by a port.
    std::stable_partition(changed.begin(), changed.end(), [&](CableId id) {
      return !before_.units[before_.cables[id].near.unit].isSwitch();
    });
    for (CableId id = 0; id < now_.cables.size(); ++id) {
      const auto& cable = now_.cables[id];
      if (!isMatched_[id] && now_.units[cable.near.unit].isSwitch())
        newBetween_.emplace(std::minmax(cable.near.unit, cable.far.unit), id);
    }
    for (const auto id : changed) {
      const auto successor = successorOf(before_.cables[id]);
      changes_.all.push_back({successor ? ChangeKind::Moved : ChangeKind::Lost, id, successor});
      if (successor) pair(id, *successor);
    }
    for (CableId id = 0; id < now_.cables.size(); ++id) {
      if (!isMatched_[id] && !isInsideSwitch(now_.cables[id], now_))
        changes_.all.push_back({ChangeKind::Added, std::nullopt, id});
    }
  }

 private:
  std::optional<CableId> cableNowAt(const Cable::End& end) const {
    const auto unit = changes_.unitNow[end.unit];
    if (!unit) return std::nullopt;
    if (!now_.units[*unit].isSwitch()) return now_.units[*unit].cable;
    const auto found = cableOn_.find(switchPortOf(*unit, end, now_));
    return found != cableOn_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool matchInPlace(CableId id) {
    const auto& cable = before_.cables[id];
    const auto now = cableNowAt(cable.near);
    const auto far = changes_.unitNow[cable.far.unit];
    if (!now || !far) return false;
    // Several hosts may hear one port of an Ethernet switch, so a port does not tell the cable.
    const auto isFarEnd = [&](const Cable::End& end) {
      return switchPortOf(end.unit, end, now_) == switchPortOf(*far, cable.far, now_);
    };
    if (!isFarEnd(now_.cables[*now].near) && !isFarEnd(now_.cables[*now].far)) return false;
    pair(id, *now);
    return true;
  }

  void pair(CableId before, CableId now) {
    isMatched_[now] = true;
    const auto gigabits = now_.cables[now].rate.gigabits();
    if (gigabits > 0 && gigabits < before_.cables[before].rate.gigabits())
      changes_.all.push_back({ChangeKind::Slowed, before, now});
  }

  /// A new cable on its adapter, between its two switches, or on either of its ports.
  std::optional<CableId> successorOf(const Cable& cable) const {
    const auto near = changes_.unitNow[cable.near.unit];
    const auto far = changes_.unitNow[cable.far.unit];
    if (!before_.units[cable.near.unit].isSwitch()) return cableNowAt(cable.near);
    if (near && far) {
      for (auto [each, end] = newBetween_.equal_range(std::minmax(*near, *far)); each != end; ++each) {
        if (!isMatched_[each->second]) return each->second;
      }
    }
    for (const auto now : {cableNowAt(cable.near), cableNowAt(cable.far)}) {
      if (now && !isMatched_[*now] && now_.units[now_.cables[*now].near.unit].isSwitch()) return now;
    }
    return std::nullopt;
  }

  WiringChanges& changes_;
  const Wiring& before_;
  const Wiring& now_;
  std::map<SwitchPort, CableId> cableOn_;
  std::multimap<std::pair<UnitId, UnitId>, CableId> newBetween_;
  std::vector<bool> isMatched_;
};

}  // namespace

std::size_t WiringChanges::countOf(Change::Kind kind) const {
  return static_cast<std::size_t>(std::ranges::count(all, kind, &Change::kind));
}

std::string_view nameOf(WiringChanges::Change::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames{"moved", "lost", "slowed", "added"};
  return kNames.at(static_cast<std::size_t>(kind));
}

WiringChanges compareWirings(Wiring baseline, const Wiring& now, const std::string& baselineName) {
  WiringChanges changes{std::move(baseline)};
  changes.unitNow = matchUnits(changes.baseline, now);
  if (std::ranges::none_of(changes.unitNow, [&](auto unit) { return unit && now.units[*unit].isSwitch(); }))
    throw Error("{}: it has no switch in common with this network, so it is of another", baselineName);
  CableMatcher(changes, now).match();
  return changes;
}

}  // namespace topo
