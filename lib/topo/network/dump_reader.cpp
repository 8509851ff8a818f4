#include "topo/network/dump_reader.hpp"

#include <algorithm>
#include <utility>
#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/fleet/line_label.hpp"

namespace topo {
namespace {

constexpr std::size_t kLongestDumpLine = kMebibyte;
constexpr std::uint32_t kAggregationModel = 0xcf09;

bool tellsOfDiscoveryError(std::string_view line) {
  return contains(line, "ibwarn") || contains(line, "iberror") || contains(line, "query_smp.c") ||
         contains(line, "ibnetdisc.c");
}

/// An adapter is described as `HOST DEVICE`, if its host has named it.
void readDescription(Unit& unit) {
  if (unit.kind != Unit::Kind::Adapter) return;
  if (unit.model == kAggregationModel || contains(unit.description, "Aggregation Node")) {
    unit.kind = Unit::Kind::AggregationNode;
    return;
  }
  auto device = trimmed(unit.description);
  const auto host = takeUpTo(device, ' ');
  device = trimmed(device);
  if (!std::ranges::all_of(host, isOfHostName) || host.starts_with("localhost") || contains(device, " ") ||
      std::ranges::none_of(device, isDigit))
    return;
  unit.host = host;
  unit.device = unit.port > 1 ? fmt::format("{}:{}", device, unit.port) : std::string(device);
}

}  // namespace

bool isFabricDump(std::string_view start) {
  start = trimmed(withoutUtf8Mark(start));
  if (start.starts_with('{') || start.starts_with("<?") || contains(start, "<system") ||
      contains(start, "\"topo-"))
    return false;
  if (contains(start, "DR path slid") || contains(start, "# Topology file") || contains(start, "guid=0x") ||
      tellsOfDiscoveryError(start))
    return true;
  return std::ranges::any_of(split(start, "\r\n"),
                             [](auto line) { return parseRecordHeader(line) || startsAsListedPort(line); });
}

template <class... Args>
void DumpReader::refuse(fmt::format_string<Args...> cause, Args&&... args) const {
  throw Error("{}:{}: {}", name_, line_, fmt::format(cause, std::forward<Args>(args)...));
}

void DumpReader::feed(std::string_view bytes) {
  bytes_ += bytes.size();
  if (bytes_ > kMostBytes) throw Error("{}: larger than the limit of {} MiB", name_, kMostBytes / kMebibyte);
  hasColour_ = hasColour_ || contains(bytes, "\x1b");
  for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    const auto line = bytes.substr(0, end);
    takeLines(partialLine_.empty() ? line : partialLine_.append(line));
    partialLine_.clear();
    bytes.remove_prefix(end + 1);
  }
  partialLine_ += bytes;
  if (partialLine_.size() <= kLongestDumpLine) return;
  const auto end = partialLine_.rfind('\r');
  if (end == std::string::npos || end == 0)
    throw Error("{}:{}: the line is longer than the limit of {} MiB", name_, line_ + 1,
                kLongestDumpLine / kMebibyte);
  takeLines(std::string_view(partialLine_).substr(0, end));
  partialLine_.erase(0, end);
}

/// A carriage return alone ends a line too.
void DumpReader::takeLines(std::string_view line) {
  line = withoutUtf8Mark(trimmed(line));
  if (line.empty()) ++line_;
  while (!line.empty()) {
    ++line_;
    const auto piece = takeUpTo(line, '\r');
    hasColour_ ? takeLine(trimmed(withoutColour(piece))) : takeLine(piece);
  }
}

void DumpReader::takeLine(std::string_view line) {
  constexpr std::string_view kModelKey = "devid=";
  if (line.starts_with('#') || line.starts_with("vendid=") || line.starts_with("sysimgguid=") ||
      line.starts_with("caguid="))
    return;
  if (line.starts_with(kModelKey)) {
    nextModel_ = parseInteger<std::uint32_t>(trimmed(line.substr(kModelKey.size())), 16).value_or(0);
    header_.reset();
  } else if (startsAsPortLine(line)) {
    if (!header_)
      refuse("this port stands below no `Switch` or `Ca` line; the start of its record is lost or damaged");
    takeLink(parsePortLine(line, *header_));
  } else if (const auto header = parseRecordHeader(line)) {
    model_ = std::exchange(nextModel_, 0);
    header_ = header;
    header_->description = headerDescription_ = header->description;
    if (header->kind == Unit::Kind::Switch) ownUnitOf(*header_);
  } else if (startsAsListedPort(line)) {
    takeLink(parseListedPort(line));
  } else if (tellsOfDiscoveryError(line)) {
    ++dump_.discoveryErrors;
  }
}

UnitId DumpReader::unitOf(const DumpEnd& end) {
  auto& units = dump_.wiring.units;
  const bool isSwitch = end.kind == Unit::Kind::Switch;
  if (end.id == 0) refuse("\"{}\" has the GUID 0", end.description);
  if (!isSwitch && end.number == 0) refuse("\"{}\" has no port 0", end.description);
  const auto [entry, isNew] = units_.try_emplace({end.id, isSwitch ? 0 : end.number}, units.size());
  if (isNew && units.size() == 2 * Wiring::kMostCables)
    refuse("past the limit of {} cables", Wiring::kMostCables);
  if (isNew)
    units.push_back({.kind = end.kind,
                     .guid = end.portGuid != 0 ? end.portGuid : end.id,
                     .port = entry->first.second,
                     .description = std::string(end.description)});
  return entry->second;
}

/// What a node's own record says counts for more: a map of names changes an adapter's only at the far end.
UnitId DumpReader::ownUnitOf(const DumpEnd& end) {
  const auto id = unitOf(end);
  auto& unit = dump_.wiring.units[id];
  unit.model = model_;
  if (!end.description.empty()) unit.description = end.description;
  return id;
}

CableId DumpReader::plugIn(const Cable::End& end, CableId cable) {
  constexpr std::uint32_t kHighestPort = 65535;
  if (end.number > kHighestPort) refuse("port {} is past the limit of {}", end.number, kHighestPort);
  cablesOn_.resize(dump_.wiring.units.size());
  auto& cables = cablesOn_[end.unit];
  const auto place = std::ranges::lower_bound(cables, std::pair(end.number, CableId()));
  if (place != cables.end() && place->first == end.number) return place->second;
  cables.emplace(place, end.number, cable);
  return cable;
}

void DumpReader::takeLink(const std::optional<DumpLink>& link) {
  if (!link) refuse("the far end of this port cannot be read; the line is damaged or cut short");
  if (!link->far) {
    if (link->own.kind == Unit::Kind::Switch) ownUnitOf(link->own);
    return;
  }
  auto& cables = dump_.wiring.cables;
  Cable::End own{ownUnitOf(link->own), link->own.number, std::string(link->own.label)};
  Cable::End far{unitOf(*link->far), link->far->number, std::string(link->far->label)};
  const auto id = plugIn(own, static_cast<CableId>(cables.size()));
  const bool isOwnFree = id == cables.size();
  const auto other = plugIn(far, id);
  const auto joins = [](const Cable::End& a, const Cable::End& b) {
    return a.unit == b.unit && a.number == b.number;
  };
  if (other != id || (!isOwnFree && !joins(cables[id].near, far) && !joins(cables[id].far, far)))
    refuse(
        "line {} cables one of these two ports otherwise; if these are two dumps, give the earlier to "
        "--baseline",
        sightings_[isOwnFree ? other : id].line);
  if (isOwnFree) {
    if (cables.size() == Wiring::kMostCables) refuse("past the limit of {} cables", Wiring::kMostCables);
    sightings_.push_back({line_, joins(own, far)});
    cables.push_back({std::move(own), std::move(far), link->rate});
    return;
  }
  if (joins(cables[id].far, own)) sightings_[id].isFromBothEnds = true;
  if (cables[id].rate.gigabits() == 0) cables[id].rate = link->rate;
}

FabricDump DumpReader::finish() {
  takeLines(std::exchange(partialLine_, {}));
  auto& wiring = dump_.wiring;
  if (wiring.units.empty())
    throw Error("{}: it holds no switch or adapter{}", name_,
                dump_.discoveryErrors > 0
                    ? "; ibnetdiscover has failed, as it does without root or an active port"
                    : "; it is cut short, or something stands before each line");
  if (const auto lone = std::ranges::find(sightings_, false, &Sighting::isFromBothEnds);
      lone != sightings_.end()) {
    const auto& far =
        wiring.units[wiring.cables[static_cast<std::size_t>(lone - sightings_.begin())].far.unit];
    throw Error(
        "{}:{}: the dump is cut short: \"{}\" does not list its end of this cable, and {} in all {} one end",
        name_, lone->line, far.description,
        counted(static_cast<std::size_t>(std::ranges::count(sightings_, false, &Sighting::isFromBothEnds)),
                "cable"),
        std::ranges::count(sightings_, false, &Sighting::isFromBothEnds) == 1 ? "lacks" : "lack");
  }
  for (auto& unit : wiring.units) readDescription(unit);
  return std::move(dump_);
}

}  // namespace topo
