#include "topo/base/ip_address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  IpAddress address;
  const auto spelling = (contains(text, ":") ? "" : "::ffff:") + std::string(text);
  return inet_pton(AF_INET6, spelling.c_str(), address.bytes.data()) == 1 ? std::optional(address)
                                                                          : std::nullopt;
}

std::string IpAddress::str() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return isIpv4() ? inet_ntop(AF_INET, &bytes[kBitsBeforeIpv4 / 8], text.data(), text.size())
                  : inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

std::string IpAddress::inFull() const {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2)
    text += fmt::format("{}{:02x}{:02x}", at > 0 ? ":" : "", bytes[at], bytes[at + 1]);
  return text;
}

bool IpAddress::isIpv4() const {
  constexpr std::array<std::uint8_t, kBitsBeforeIpv4 / 8> kStart{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::equal(kStart.begin(), kStart.end(), bytes.begin());
}

bool IpAddress::isLinkLocal() const {
  return isIpv4() ? bytes[12] == 169 && bytes[13] == 254 : bytes[0] == 0xfe && bytes[1] >> 6U == 2;
}

std::uint64_t IpAddress::lowerHalf() const {
  std::uint64_t half = 0;
  for (std::size_t at = bytes.size() / 2; at < bytes.size(); ++at) half = half << 8U | bytes[at];
  return half;
}

bool IpAddress::bit(int place) const {
  return (bytes.at(place / 8) << (place % 8) & 0x80) != 0;
}

void IpAddress::setBit(int place, bool isSet) {
  if (bit(place) != isSet) bytes.at(place / 8) ^= static_cast<std::uint8_t>(0x80U >> (place % 8));
}

IpAddress IpAddress::prefix(int bits) const {
  auto kept = *this;
  for (int place = std::max(bits, 0); place < kBits; ++place) kept.setBit(place, false);
  return kept;
}

Subnet Subnet::around(const IpAddress& address, int length) {
  const int before = address.isIpv4() ? IpAddress::kBitsBeforeIpv4 : 0;
  length = std::clamp(length, 0, IpAddress::kBits - before);
  return {address.prefix(before + length), length};
}

std::optional<Subnet> Subnet::parse(std::string_view text) {
  const auto address = IpAddress::parse(takeUpTo(text, '/'));
  const auto length = parseInteger(text);
  return address && length ? std::optional(around(*address, *length)) : std::nullopt;
}

std::string Subnet::str() const {
  return fmt::format("{}/{}", start.str(), length);
}

}  // namespace topo
