#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topo {

/// A set of logical CPUs, numbered below `kCapacity`.
class CpuSet {
 public:
  static constexpr unsigned kCapacity = 32768;

  /// Reads comma-separated 32-bit hexadecimal words, highest first: `00000000,0000ff00`.
  static std::optional<CpuSet> fromMask(std::string_view mask);
  /// Reads `0-7,16`.
  static std::optional<CpuSet> fromList(std::string_view list);

  std::string mask() const;
  /// `0-7,16`, or `none`.
  std::string list() const;
  /// In ascending order.
  std::vector<unsigned> members() const;
  bool empty() const { return words_.empty(); }
  bool includes(const CpuSet& other) const { return (*this & other) == other; }

  CpuSet operator&(const CpuSet& other) const;
  CpuSet operator|(const CpuSet& other) const;
  /// `cpu` must be below the capacity.
  void add(unsigned cpu);
  friend auto operator<=>(const CpuSet&, const CpuSet&) = default;

 private:
  bool has(std::size_t cpu) const;
  void dropLeadingZeros();

  std::vector<std::uint32_t> words_;  // lowest first; the last is never 0
};

}  // namespace topo
