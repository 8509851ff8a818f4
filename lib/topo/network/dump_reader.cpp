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

void DumpReader::refuse(std::string_view cause) const {
  throw Error("{}:{}: {}", name_, line_, cause);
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
    if (header->kind == Unit::Kind::Switch) cables_.addSwitch(*header_, {line_, model_});
  } else if (startsAsListedPort(line)) {
    takeLink(parseListedPort(line));
  } else if (tellsOfDiscoveryError(line)) {
    ++discoveryErrors_;
  }
}

void DumpReader::takeLink(const std::optional<DumpLink>& link) {
  if (!link) refuse("the far end of this port cannot be read; the line is damaged or cut short");
  if (link->far) {
    cables_.addLink(*link, {line_, model_});
  } else if (link->own.kind == Unit::Kind::Switch) {
    cables_.addSwitch(link->own, {line_, model_});
  }
}

FabricDump DumpReader::finish() {
  takeLines(std::exchange(partialLine_, {}));
  auto wiring = cables_.finish();
  if (wiring.units.empty())
    throw Error("{}: it holds no switch or adapter{}", name_,
                discoveryErrors_ > 0 ? "; ibnetdiscover has failed, as it does without root or an active port"
                                     : "; it is cut short, or something stands before each line");
  for (auto& unit : wiring.units) readDescription(unit);
  return {std::move(wiring), discoveryErrors_};
}

}  // namespace topo
