#pragma once

// How the libraries read a value, which is not always what its author meant.

#include "topo/base/cpu_set.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// As C's strtol with automatic base, cut to an int: `0x` is hex, `010` is 8, `x8` is 0, and a tail is
/// ignored.
int readInteger(std::string_view text);
inline std::optional<int> readInteger(const Element& element, Key key) {
  const auto* attribute = element.find(key);
  if (attribute == nullptr) return std::nullopt;
  return attribute->isPlain ? static_cast<int>(attribute->number) : readInteger(attribute->value);
}
/// As strtoull in base 16.
std::uint64_t readHex(std::string_view text);
/// The hex digits up to the first other character, skipping `:` and `.`.
std::uint64_t readBusNumber(const Element& element, Key key);
/// The host of any element below a `cpu`.
std::uint64_t readHostHash(const Release& release, const Element& element);
/// The CPUs in the mask, up to the first character that does not belong in one.
CpuSet readAffinity(std::string_view text);

/// Nothing if the release does not know that spelling, in which case it assumes a generation.
std::optional<int> readGeneration(const Release& release, std::string_view speed);
/// A spelling of the generation that the release knows, the kernel's if it can.
std::optional<std::string> spellingFor(const Release& release, int generation);
/// GB/s of a `pci`'s link to its parent.
double readLinkBandwidth(const Release& release, const Element& pci);
/// Whether two switches have the ids of the two levels of one Broadcom chip.
bool isLowerLevelOf(const Release& release, const Element& lower, const Element& upper);
/// Whether a switch is the lower level of a Broadcom chip. Its parent then takes its children, and its own
/// uplink counts for nothing.
bool isAbsorbed(const Release& release, const Element& pci);
/// GB/s of a `net`.
double readNetBandwidth(const Release& release, const Element& net);
/// The `gcn` of a `gpu`, with a number that the release knows turned into its name.
std::string readArchitecture(const Release& release, const Element& gpu);
/// GB/s of one NVLink or XGMI link of such a GPU, or of a `gpu`.
double gpuLinkRateOf(const Release& release, std::string_view architecture, int sm);
double readGpuLinkRate(const Release& release, const Element& gpu);

ClassRole readClass(const Release& release, std::string_view text);

CpuMake readCpuMake(const Release& release, const Element& cpu);
/// GB/s from a `cpu` to the others.
double readCpuBandwidth(const Release& release, const Element& cpu);
/// RCCL's "Rome class": AMD's Zen 2 and Zen 3.
bool isRomeClass(const Release& release, const Element& cpu);

}  // namespace topo
