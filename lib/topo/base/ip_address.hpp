#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace topo {

/// An IPv6 address or an RDMA port's GID. One of IPv4 is held as `::ffff:192.0.2.1`.
struct IpAddress {
  static constexpr int kBits = 128;
  static constexpr int kBitsBeforeIpv4 = 96;

  std::array<std::uint8_t, kBits / 8> bytes{};

  /// Reads any spelling of either family.
  static std::optional<IpAddress> parse(std::string_view text);
  /// The shortest spelling, and for IPv4 its own.
  std::string str() const;
  /// Eight groups of four digits, as sysfs has a GID.
  std::string inFull() const;

  bool isZero() const { return *this == IpAddress(); }
  bool isIpv4() const;
  bool isLinkLocal() const;
  /// On InfiniBand, these are the port's GUID.
  std::uint64_t lowerHalf() const;

  /// The bits are counted from the left.
  bool bit(int place) const;
  void setBit(int place, bool isSet);
  /// With all but its first `bits` cleared.
  IpAddress prefix(int bits) const;

  friend auto operator<=>(const IpAddress&, const IpAddress&) = default;
};

struct Subnet {
  IpAddress start{};
  int length = 0;  ///< in the bits of its own family

  /// A length that the family cannot have is cut to fit.
  static Subnet around(const IpAddress& address, int length);
  /// Reads `192.0.2.0/24`.
  static std::optional<Subnet> parse(std::string_view text);
  std::string str() const;

  friend auto operator<=>(const Subnet&, const Subnet&) = default;
};

}  // namespace topo
