#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// GB/s of `lanes` lanes of a generation, counted as the libraries count them.
constexpr double pcieBandwidth(int generation, double lanes) {
  constexpr double kFirstGenerationLane = 15.0 / 80;
  return kFirstGenerationLane * (1 << (generation - 1)) * lanes;
}

/// A PCI Express link. Either figure may be unknown.
struct PcieLink {
  std::optional<int> generation;
  std::optional<int> lanes;

  /// The link that a person means by these spellings: `16 GT/s`, `16.0 GT/s PCIe` or `Gen4`; `8` or `x8`.
  static PcieLink parse(std::string_view speed, std::string_view width);

  /// The widest link of at most 16 lanes that carries that many GB/s, as the libraries count. It is a guess:
  /// Gen4 x16 and Gen5 x8 carry the same. It is unknown if none fits.
  static PcieLink carrying(double bandwidth);

  /// Whether its figures, as far as they are known, are ones that `parse` can give.
  bool isPossible() const;
  /// GB/s, counted as the libraries count them.
  std::optional<double> bandwidth() const {
    if (!generation || !lanes) return std::nullopt;
    return pcieBandwidth(*generation, *lanes);
  }
  /// `Gen4 x16`, with what is unknown left out.
  std::string str() const;

  friend auto operator<=>(const PcieLink&, const PcieLink&) = default;
};

/// The kernel's present spelling of a generation's speed: `16.0 GT/s PCIe`.
std::string speedSpelling(int generation);

/// GB/s of a network port's Mb/s.
constexpr double netBandwidth(std::int64_t megabits) {
  return static_cast<double>(megabits) / 8000;
}

}  // namespace topo
