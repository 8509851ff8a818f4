#include <algorithm>
#include <array>
#include <cmath>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/loader/reading.hpp"
#include "topo/validate/value.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// Mb/s for `200G`, `200 Gb/s` or `200000Mbps`. A capital B may mean bytes, so it gives nothing.
std::optional<std::int64_t> meantMegabits(std::string_view text) {
  const auto number = leadingNumber(text);
  const auto unit = trimmed(text.substr(std::min(text.find_first_not_of("0123456789."), text.size())));
  constexpr std::array<std::string_view, 8> kTails{"", "b", "b/s", "b/sec", "bps", "bit", "bit/s", "bE"};
  if (!number || unit.empty() || std::find(kTails.begin(), kTails.end(), unit.substr(1)) == kTails.end())
    return std::nullopt;
  const auto prefix = lowerCase(unit.substr(0, 1));
  const auto megabits = prefix == "g" ? *number * 1000 : prefix == "m" ? *number : 0;
  return megabits >= 1 && megabits < INT32_MAX ? std::optional<std::int64_t>(std::llround(megabits))
                                               : std::nullopt;
}

std::optional<std::int64_t> meantInteger(const Value& value) {
  const auto text = trimmed(value.text());
  if (value.attribute.key == Key::LinkWidth && PcieLink::parse("", text).lanes)
    return PcieLink::parse("", text).lanes;
  if (const auto plain = numberOf(text)) return plain;
  if (value.attribute.key == Key::Speed) return meantMegabits(text);
  if (text.ends_with(".0") && value.attribute.key != Key::Sm)
    return parseInteger(text.substr(0, text.size() - 2));
  if (value.attribute.key != Key::Sm || value.release().smIsComputeUnits) return std::nullopt;
  if (text.starts_with("sm_")) return parseInteger(text.substr(3));
  const auto dotted = text.size() <= 4 && contains(text, ".") ? leadingNumber(text) : std::nullopt;
  return dotted ? std::optional<std::int64_t>(std::llround(*dotted * 10)) : std::nullopt;
}

void noteCost(const Value& value, std::optional<std::int64_t> meant, Finding& finding) {
  const auto instead = [&](double bandwidth) {
    return meant ? " instead of " + formatNumber(bandwidth) : "";
  };
  const auto amount = static_cast<double>(meant.value_or(0));
  if (value.attribute.key == Key::Speed) {
    finding.note("this net is modelled at {} GB/s{}",
                 formatNumber(readNetBandwidth(value.release(), value.element)),
                 instead(netBandwidth(meant.value_or(0))));
  } else if (value.attribute.key == Key::LinkWidth) {
    const int generation = readGeneration(value.release(), value.element.text(Key::LinkSpeed))
                               .value_or(value.release().assumedGeneration);
    finding.note("{}this link is modelled at {} GB/s{}",
                 readInteger(value.text()) == 0
                     ? fmt::format("0 means {} lanes, so ", value.release().assumedLanes)
                     : "",
                 formatNumber(readLinkBandwidth(value.release(), value.element)),
                 instead(pcieBandwidth(generation, amount)));
  }
}

/// Numbers that are read as written, and that no hardware has.
void checkRange(const Value& value, int read) {
  // The libraries add up the widths of the NICs that they fuse, but do not write the sum to a file.
  constexpr int kMostLanes = 32;
  const auto key = value.attribute.key;
  if ((key == Key::LinkWidth && (read < 0 || read > kMostLanes)) ||
      ((key == Key::Count || key == Key::Bw) && read < 0)) {
    value.report(Rule::NumberImpossible, "no link has a {} of {}", value.attribute.name, read);
  }
}

void checkSpeedUnit(const Value& value, int speed) {
  constexpr int kBeyondAnyNic = 10'000'000;
  if (speed >= kBeyondAnyNic) {
    value.report(Rule::NumberMisread, "speed is in Mb/s, so this net has {}", netSpeedText(speed))
        .as(Severity::Warning, LoadResult::Loads)
        .note("only its PCIe link limits it");
  }
  constexpr std::array kGigabitRates{25, 40, 50, 56, 200, 400, 800};
  // A USB or management interface may really run at 100 Mb/s, even with RDMA; an InfiniBand adapter cannot.
  const auto* pci = value.element.enclosing(Tag::Pci);
  if (pci == nullptr) return;
  const bool isInfiniBand =
      pci->text(Key::Class).starts_with("0x0207") || value.element.text(Key::Name).starts_with("mlx");
  if (std::find(kGigabitRates.begin(), kGigabitRates.end(), speed) == kGigabitRates.end() &&
      !(speed == 100 && isInfiniBand))
    return;
  auto& finding = value.report(Rule::NumberMisread, "speed is in Mb/s, so this net has {} Mb/s", speed);
  noteCost(value, speed * 1000, finding);
  value.suggest(finding, std::to_string(speed * 1000)).severity = Severity::Warning;
}

}  // namespace

void checkInteger(const Value& value) {
  const auto key = value.attribute.key;
  // The libraries themselves leave a device's ids and width empty if sysfs lacks them.
  if (value.text().empty() && value.element.tag == Tag::Pci) return;

  const int read = *readInteger(value.element, key);
  if (value.attribute.isPlain || numberOf(value.text()) == read)
    return key == Key::Speed ? checkSpeedUnit(value, read) : checkRange(value, read);
  const auto meant = meantInteger(value);
  if (meant == read) return;
  auto& finding = value.report(Rule::NumberMisread, "{} reads {}=\"{}\" as {}", value.release().title,
                               value.attribute.name, value.text(), read);
  if (key == Key::LinkWidth && read == 0 && meant == value.release().assumedLanes) {
    finding.as(Severity::Warning, LoadResult::Loads)
        .note("0 means {} lanes, so this one happens to be right", *meant);
  } else {
    noteCost(value, meant, finding);
  }
  if (!meant || *meant != static_cast<int>(*meant)) return;
  if (key == Key::Speed || key == Key::LinkWidth) {
    value.correct(finding, std::to_string(*meant));
  } else {
    value.suggest(finding, std::to_string(*meant));
  }
}

void checkHex(const Value& value) {
  if (parseInteger<std::uint64_t>(trimmed(value.text()), 16)) return;
  value.report(Rule::NumberMisread, "{} reads {}=\"{}\" as {:#x}", value.release().title,
               value.attribute.name, value.text(), readHex(value.text()));
}

void checkFloat(const Value& value) {
  const auto text = trimmed(value.text());
  if (leadingNumber(text) && text.find_first_not_of("0123456789.eE+-") == std::string_view::npos) return;
  value.report(Rule::NumberMisread, "{} reads {}=\"{}\" as {}", value.release().title, value.attribute.name,
               value.text(), formatNumber(leadingNumber(text).value_or(0)));
}

}  // namespace topo
