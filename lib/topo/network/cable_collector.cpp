#include "topo/network/cable_collector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {

void CableCollector::refuse(const std::string& cause) const {
  throw Error("{}:{}: {}", dumpName_, line_, cause);
}

void CableCollector::refuseContradiction(std::size_t earlierLine) const {
  refuse(
      fmt::format("line {} cables one of these two ports otherwise; if these are two dumps, give the earlier "
                  "to --baseline",
                  earlierLine));
}

CableCollector::PortKey CableCollector::keyOf(const DumpEnd& end) const {
  constexpr std::uint32_t kHighestPort = 65535;
  const bool isSwitch = end.kind == Unit::Kind::Switch;
  if (end.id == 0) refuse(fmt::format("\"{}\" has the GUID 0", end.description));
  if (!isSwitch && end.number == 0) refuse(fmt::format("\"{}\" has no port 0", end.description));
  if (end.number > kHighestPort)
    refuse(fmt::format("port {} is past the limit of {}", end.number, kHighestPort));
  return {end.id, isSwitch ? 0 : end.number};
}

UnitId CableCollector::addUnit(const DumpEnd& end) {
  auto& units = wiring_.units;
  if (units.size() == 2 * Wiring::kMostCables)
    refuse(fmt::format("past the limit of {} cables", Wiring::kMostCables));
  const auto key = keyOf(end);
  if (end.kind != Unit::Kind::Switch) adapterLines_.emplace_back(key, line_);
  units.push_back({.kind = end.kind,
                   .guid = end.portGuid != 0 ? end.portGuid : end.id,
                   .port = key.second,
                   .description = std::string(end.description)});
  return static_cast<UnitId>(units.size() - 1);
}

CableCollector::IndexedUnit& CableCollector::indexed(const DumpEnd& end) {
  const auto [entry, isNew] = index_.try_emplace(keyOf(end));
  if (isNew) entry->second.unit = addUnit(end);
  return entry->second;
}

/// What a node's own record says counts for more: a map of names changes an adapter's only at the far end.
void CableCollector::describe(UnitId id, const DumpEnd& own, std::uint32_t model) {
  auto& unit = wiring_.units[id];
  unit.model = model;
  if (!own.description.empty()) unit.description = own.description;
}

CableId CableCollector::plugIn(IndexedUnit& unit, std::uint32_t port, CableId cable) {
  const auto place = std::ranges::lower_bound(unit.cables, std::pair(port, CableId()));
  if (place != unit.cables.end() && place->first == port) return place->second;
  unit.cables.emplace(place, port, cable);
  return cable;
}

void CableCollector::addSwitch(const DumpEnd& own, Record record) {
  line_ = record.line;
  describe(indexed(own).unit, own, record.model);
}

void CableCollector::addLink(const DumpLink& link, Record record) {
  line_ = record.line;
  const auto& own = link.own;
  const auto& far = *link.far;
  const auto ownKey = keyOf(own);
  const auto farKey = keyOf(far);
  const bool isOwnSwitch = own.kind == Unit::Kind::Switch;
  const bool isFarSwitch = far.kind == Unit::Kind::Switch;
  auto* ownIndexed = isOwnSwitch || !isFarSwitch ? &indexed(own) : nullptr;
  auto* farIndexed = isFarSwitch || !isOwnSwitch ? &indexed(far) : nullptr;

  auto& cables = wiring_.cables;
  const auto next = static_cast<CableId>(cables.size());
  const auto id =
      ownIndexed != nullptr ? plugIn(*ownIndexed, own.number, next) : plugIn(*farIndexed, far.number, next);
  if (id == next) {
    if (const auto other = farIndexed != nullptr ? plugIn(*farIndexed, far.number, id) : id; other != id)
      refuseContradiction(sightings_[other].line);
    if (id == Wiring::kMostCables) refuse(fmt::format("past the limit of {} cables", Wiring::kMostCables));
    sightings_.push_back({line_, ownKey, farKey, ownKey == farKey && own.number == far.number});
    cables.push_back(
        {{ownIndexed != nullptr ? ownIndexed->unit : addUnit(own), own.number, std::string(own.label)},
         {farIndexed != nullptr ? farIndexed->unit : addUnit(far), far.number, std::string(far.label)},
         link.rate});
    return describe(cables.back().near.unit, own, record.model);
  }

  auto& cable = cables[id];
  auto& first = sightings_[id];
  const auto isSeenAs = [&](const DumpEnd& nearEnd, const PortKey& nearKey, const DumpEnd& farEnd,
                            const PortKey& otherKey) {
    return first.near == nearKey && cable.near.number == nearEnd.number && first.far == otherKey &&
           cable.far.number == farEnd.number;
  };
  const bool isFromFarEnd = isSeenAs(far, farKey, own, ownKey);
  if (!isFromFarEnd && !isSeenAs(own, ownKey, far, farKey)) refuseContradiction(first.line);
  first.isFromBothEnds = first.isFromBothEnds || isFromFarEnd;
  if (cable.rate.gigabits() == 0) cable.rate = link.rate;
  describe((isFromFarEnd ? cable.far : cable.near).unit, own, record.model);
}

void CableCollector::refuseAdaptersWithTwoCables() {
  std::ranges::sort(adapterLines_);
  const auto twice =
      std::ranges::adjacent_find(adapterLines_, {}, [](const auto& each) { return each.first; });
  if (twice == adapterLines_.end()) return;
  line_ = twice[1].second;
  refuseContradiction(twice->second);
}

Wiring CableCollector::finish() {
  refuseAdaptersWithTwoCables();
  const auto lone = std::ranges::find(sightings_, false, &Sighting::isFromBothEnds);
  if (lone == sightings_.end()) return std::move(wiring_);
  const auto& far =
      wiring_.units[wiring_.cables[static_cast<std::size_t>(lone - sightings_.begin())].far.unit];
  const auto count =
      static_cast<std::size_t>(std::ranges::count(sightings_, false, &Sighting::isFromBothEnds));
  line_ = lone->line;
  refuse(fmt::format(
      "the dump is cut short: \"{}\" does not list its end of this cable, and {} in all {} one end",
      far.description, counted(count, "cable"), count == 1 ? "lacks" : "lack"));
}

}  // namespace topo
