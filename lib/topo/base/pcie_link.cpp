#include "topo/base/pcie_link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "topo/base/text.hpp"

namespace topo {
namespace {

constexpr std::array kGigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};

constexpr std::array<std::string_view, kGigatransfers.size()> kSpellings{
    "2.5 GT/s PCIe", "5.0 GT/s PCIe", "8.0 GT/s PCIe", "16.0 GT/s PCIe", "32.0 GT/s PCIe", "64.0 GT/s PCIe"};

std::optional<int> generationOf(std::string_view speed) {
  // The kernel's own spelling is by far the commonest, and quicker to look up than to read.
  const auto* spelling = std::ranges::find_if(
      kSpellings, [&](std::string_view known) { return speed.starts_with(known[0]) && speed == known; });
  if (spelling != kSpellings.end()) return static_cast<int>(spelling - kSpellings.begin()) + 1;
  speed = trimmed(speed);
  if (const auto rate = leadingNumber(speed)) {
    for (std::size_t i = 0; i < kGigatransfers.size(); ++i) {
      if (kGigatransfers[i] == *rate) return static_cast<int>(i) + 1;
    }
    return std::nullopt;
  }
  const auto lower = lowerCase(speed);
  const auto word = lower.find("gen");
  if (word == std::string::npos) return std::nullopt;
  const auto number = parseInteger<unsigned>(trimmed(std::string_view(lower).substr(word + 3)));
  if (!number || *number < 1 || *number > kGigatransfers.size()) return std::nullopt;
  return static_cast<int>(*number);
}

std::optional<int> lanesOf(std::string_view width) {
  width = trimmed(width);
  if (width.starts_with('x') || width.starts_with('X')) width.remove_prefix(1);
  if (width.ends_with('x') || width.ends_with('X')) width.remove_suffix(1);
  const auto lanes = parseDecimalOrHex(width);
  return lanes > 0 ? lanes : std::nullopt;
}

}  // namespace

PcieLink PcieLink::parse(std::string_view speed, std::string_view width) {
  return {generationOf(speed), lanesOf(width)};
}

PcieLink PcieLink::carrying(double bandwidth) {
  // A log gives it to one decimal.
  constexpr double kTolerance = 0.051;
  for (int lanes = 16; lanes >= 1; lanes /= 2) {
    for (int generation = 1; generation <= static_cast<int>(kGigatransfers.size()); ++generation) {
      if (std::abs(pcieBandwidth(generation, lanes) - bandwidth) < kTolerance) return {generation, lanes};
    }
  }
  return {};
}

bool PcieLink::isPossible() const {
  return generation.value_or(1) >= 1 && generation.value_or(1) <= static_cast<int>(kGigatransfers.size()) &&
         lanes.value_or(1) >= 1;
}

std::string PcieLink::str() const {
  if (generation && lanes) return fmt::format("Gen{} x{}", *generation, *lanes);
  if (generation) return fmt::format("Gen{}", *generation);
  return lanes ? fmt::format("x{}", *lanes) : "";
}

std::string speedSpelling(int generation) {
  return std::string(kSpellings.at(static_cast<std::size_t>(generation - 1)));
}

}  // namespace topo
