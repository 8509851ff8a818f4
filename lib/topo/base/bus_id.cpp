#include "topo/base/bus_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

// The domain has four to eight digits.
constexpr std::size_t kShortest = 12;
constexpr std::size_t kLongest = 16;

}  // namespace

std::optional<BusId> BusId::parse(std::string_view text) {
  auto number = numberOfCanonicalBusId(text);
  if (!number && text.size() <= kLongest) {
    // NVML pads the domain to eight digits, and writes capitals.
    while (text.size() > kShortest && text[0] == '0') text.remove_prefix(1);
    number = numberOfCanonicalBusId(lowerCase(text));
  }
  return number ? std::optional(fromNumber(*number)) : std::nullopt;
}

std::optional<BusId> BusId::parseTyped(std::string_view text) {
  return text.size() == 7 ? parse("0000:" + std::string(text)) : parse(text);
}

BusId BusId::fromLocation(std::uint32_t domain, std::uint32_t location) {
  return {domain, static_cast<std::uint8_t>(location >> 8U),
          static_cast<std::uint8_t>(location >> 3U & 0x1fU),
          static_cast<std::uint8_t>((location & 7U) | location >> 28U)};
}

std::string BusId::str() const {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::string listedBusIds(const std::vector<BusId>& ids) {
  std::vector<std::string> texts;
  texts.reserve(ids.size());
  for (const auto id : ids) texts.push_back(id.str());
  return listed(texts);
}

std::optional<std::uint64_t> numberOfCanonicalBusId(std::string_view text) {
  if (text.size() < kShortest || text.size() > kLongest || (text.size() > kShortest && text[0] == '0'))
    return std::nullopt;
  const auto* const tail = &text[text.size() - 8];
  if (tail[0] != ':' || tail[3] != ':' || tail[6] != '.') return std::nullopt;
  // Device and function are not held to their five and three bits: invented ids exceed them, and load.
  std::uint64_t number = 0;
  int faults = 0;  // below 0 after any character that is no digit, or a capital
  const auto take = [&](char c) {
    faults |= hexDigit(c) | ((c & 0x20) - 1);
    number = number * 16 + static_cast<std::uint64_t>(hexDigit(c));
  };
  std::for_each(text.data(), tail, take);
  for (const int place : {1, 2, 4, 5, 7}) take(tail[place]);
  return faults >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace topo
