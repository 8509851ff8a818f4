#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// The address of a PCI function.
struct BusId {
  std::uint32_t domain = 0;
  std::uint8_t bus = 0;
  std::uint8_t device = 0;
  std::uint8_t function = 0;

  /// Reads `domain:bus:device.function` in either case, with a domain of four to eight digits.
  static std::optional<BusId> parse(std::string_view text);
  /// Also reads lspci's short form, `bus:device.function`.
  static std::optional<BusId> parseTyped(std::string_view text);
  /// Reads AMD's packed location: bus in bits 15-8, device in 7-3, function in 2-0. A partition number in
  /// bits 31-28 joins the function, which is how the libraries address partitions.
  static BusId fromLocation(std::uint32_t domain, std::uint32_t location);

  /// The same with the domain in the upper half, as ROCm-SMI and AMD SMI give it.
  static BusId fromDomainAndLocation(std::uint64_t both) {
    return fromLocation(static_cast<std::uint32_t>(both >> 32U), static_cast<std::uint32_t>(both));
  }

  /// Reads the digits of an address as one number, which is how the libraries hold it.
  static BusId fromNumber(std::uint64_t number) {
    return {static_cast<std::uint32_t>(number >> 20U), static_cast<std::uint8_t>(number >> 12U),
            static_cast<std::uint8_t>(number >> 4U), static_cast<std::uint8_t>(number & 15U)};
  }

  /// The kernel's spelling, which is the only one that the libraries match.
  std::string str() const;
  /// The functions and partitions of one physical device have the same first function.
  BusId firstFunction() const { return {domain, bus, device, 0}; }
  /// Function 0 of device 0 on the same bus.
  BusId firstOnBus() const { return {domain, bus, 0, 0}; }
  bool isInSlotOf(const BusId& other) const { return firstFunction() == other.firstFunction(); }

  friend bool operator==(const BusId&, const BusId&) = default;
  friend std::strong_ordering operator<=>(const BusId&, const BusId&) = default;
};

/// `a, b and 3 more`.
std::string listedBusIds(const std::vector<BusId>& ids);

/// The digits of `text` as one number, if it is a bus id exactly as `BusId::str` spells it.
std::optional<std::uint64_t> numberOfCanonicalBusId(std::string_view text);
inline bool isCanonicalBusId(std::string_view text) {
  return numberOfCanonicalBusId(text).has_value();
}

}  // namespace topo
