#include "topo/base/bus_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

std::optional<BusId> BusId::parse(std::string_view text) {
  if (text.size() < 12 || text.size() > 16) return std::nullopt;
  const auto colon = text.size() - 8;
  if (text[colon] != ':' || text[colon + 3] != ':' || text[colon + 6] != '.') return std::nullopt;
  bool valid = true;
  const auto field = [&](std::size_t start, std::size_t length) {
    std::uint32_t value = 0;
    for (const char c : text.substr(start, length)) {
      const int digit = hexDigit(c);
      valid = valid && digit >= 0;
      value = value * 16 + static_cast<std::uint32_t>(digit);
    }
    return value;
  };
  // Device and function are not held to their five and three bits: invented ids exceed them, and load.
  const BusId id{field(0, colon), static_cast<std::uint8_t>(field(colon + 1, 2)),
                 static_cast<std::uint8_t>(field(colon + 4, 2)),
                 static_cast<std::uint8_t>(field(colon + 7, 1))};
  return valid ? std::optional(id) : std::nullopt;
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

bool isCanonicalBusId(std::string_view text) {
  if (text.size() < 12 || text.size() > 16 || (text.size() > 12 && text[0] == '0')) return false;
  const auto tail = text.substr(text.size() - 8);
  const auto digits =
      std::count_if(text.begin(), text.end(), [](char c) { return isDigit(c) || (c >= 'a' && c <= 'f'); });
  return tail[0] == ':' && tail[3] == ':' && tail[6] == '.' &&
         static_cast<std::size_t>(digits) == text.size() - 3;
}

}  // namespace topo
