#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// A PCI Express link. Either figure may be unknown.
struct PcieLink {
  std::optional<int> generation;
  std::optional<int> lanes;

  /// The link that a person means by these spellings: `16 GT/s`, `16.0 GT/s PCIe` or `Gen4`; `8` or `x8`.
  static PcieLink parse(std::string_view speed, std::string_view width);

  /// GB/s, counted as the libraries count them.
  std::optional<double> bandwidth() const;
  /// `Gen4 x16`, with what is unknown left out.
  std::string str() const;

  friend bool operator==(const PcieLink&, const PcieLink&) = default;
};

/// The kernel's present spelling of a generation's speed: `16.0 GT/s PCIe`.
std::string speedSpelling(int generation);

/// GB/s of `lanes` lanes of a generation, counted as the libraries count them.
double pcieBandwidth(int generation, double lanes);

}  // namespace topo
