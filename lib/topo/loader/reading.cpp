#include "topo/loader/reading.hpp"

#include <algorithm>

#include "topo/base/pcie_link.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

std::uint64_t readDigits(std::string_view text, int base) {
  while (!text.empty() && isSpace(text[0])) text.remove_prefix(1);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  if (base == 0) base = text.starts_with('0') ? 8 : 10;
  std::uint64_t value = 0;
  for (const char c : text) {
    const auto digit = static_cast<unsigned>(hexDigit(c));
    if (digit >= static_cast<unsigned>(base)) break;
    if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
      return UINT64_MAX;
  }
  return negative ? 0 - value : value;
}

/// The prefixes of one table mostly differ in their last or their first few letters, so those are compared
/// before the rest.
bool hasPrefix(std::string_view text, std::string_view prefix) {
  return text.size() >= prefix.size() && text[0] == prefix[0] && text[prefix.size() - 1] == prefix.back() &&
         text[2] == prefix[2] && text.starts_with(prefix);
}

double rateFrom(const std::vector<RateFrom>& rates, int number) {
  const auto found =
      std::find_if(rates.begin(), rates.end(), [&](const auto& entry) { return number >= entry.from; });
  return (found == rates.end() ? rates.back() : *found).rate;
}

PciIds readIds(const Element& pci) {
  const auto read = [&](Key key) { return static_cast<std::uint32_t>(readInteger(pci, key).value_or(0)); };
  return {std::nullopt, read(Key::Vendor), read(Key::Device), read(Key::SubsystemVendor),
          read(Key::SubsystemDevice)};
}

bool isOfKind(const Release& release, const Element& cpu, const CpuKind& kind) {
  const int model = readInteger(cpu, Key::ModelId).value_or(0);
  return readCpuMake(release, cpu) == kind.make &&
         (!kind.family || readInteger(cpu, Key::FamilyId) == kind.family) && model >= kind.firstModel &&
         model <= kind.lastModel;
}

}  // namespace

int readInteger(std::string_view text) {
  return static_cast<int>(readDigits(text, 0));
}

std::uint64_t readHex(std::string_view text) {
  return readDigits(text, 16);
}

std::uint64_t readBusNumber(const Element& element, Key key) {
  const auto* attribute = element.find(key);
  if (attribute == nullptr) return 0;
  if (attribute->isPlain) return attribute->number;
  std::uint64_t number = 0;
  for (const char c : attribute->value) {
    if (const int digit = hexDigit(c); digit >= 0) {
      number = number * 16 + static_cast<std::uint64_t>(digit);
    } else if (c != ':' && c != '.') {
      break;
    }
  }
  return number;
}

std::uint64_t readHostHash(const Release& release, const Element& element) {
  const auto* hash = element.enclosing(Tag::Cpu)->find(Key::HostHash);
  return hash != nullptr && release.readsHostHash ? readHex(hash->value) : 0;
}

CpuSet readAffinity(std::string_view text) {
  std::string mask;
  for (const auto word : split(text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF,")), ",")) {
    if (!mask.empty()) mask += ',';
    mask += word.substr(word.size() - std::min<std::size_t>(word.size(), 8));
  }
  return CpuSet::fromMask(mask).value_or(CpuSet());
}

std::optional<int> readGeneration(const Release& release, std::string_view speed) {
  // No spelling starts with another, and today's come last.
  for (auto spelling = release.linkSpeeds.rbegin(); spelling != release.linkSpeeds.rend(); ++spelling) {
    if (hasPrefix(speed, spelling->prefix)) return spelling->generation;
  }
  return std::nullopt;
}

std::optional<std::string> spellingFor(const Release& release, int generation) {
  auto spelling = speedSpelling(generation);
  if (!readGeneration(release, spelling)) spelling = formatNumber(*leadingNumber(spelling)) + " GT/s";
  return readGeneration(release, spelling) ? std::optional(spelling) : std::nullopt;
}

double readLinkBandwidth(const Release& release, const Element& pci) {
  const int lanes = readInteger(pci, Key::LinkWidth).value_or(0);
  return pcieBandwidth(readGeneration(release, pci.text(Key::LinkSpeed)).value_or(release.assumedGeneration),
                       lanes == 0 ? release.assumedLanes : lanes);
}

bool isLowerLevelOf(const Release& release, const Element& lower, const Element& upper) {
  if (readInteger(lower, Key::Vendor) != static_cast<int>(kBroadcomVendor)) return false;
  const auto generation = generationOfSharedSwitch(readIds(upper), readIds(lower));
  return generation && *generation <= release.newestFlattenedSwitch;
}

bool isAbsorbed(const Release& release, const Element& pci) {
  return pci.parent->is(Tag::Pci) && isLowerLevelOf(release, pci, *pci.parent) &&
         !isAbsorbed(release, *pci.parent);
}

double readNetBandwidth(const Release& release, const Element& net) {
  const int megabits = readInteger(net, Key::Speed).value_or(0);
  return netBandwidth(megabits > 0 ? megabits : release.assumedMegabits);
}

std::string readArchitecture(const Release& release, const Element& gpu) {
  const auto text = gpu.text(Key::Gcn);
  const auto gcn = release.gcnIsNumber ? std::to_string(readInteger(text)) : std::string(text);
  const bool isUnknownNumber = !gcn.starts_with("gfx") && std::ranges::count(release.gcnNumbers, gcn) == 0;
  return isUnknownNumber ? gcn : gcnName(gcn);
}

double gpuLinkRateOf(const Release& release, std::string_view architecture, int sm) {
  if (!release.readsGcn) return rateFrom(release.nvlinkRates, sm);
  return std::ranges::find_if(
             release.xgmiRates,
             [&](const RateForPrefix& entry) { return architecture.starts_with(entry.prefix); })
      ->rate;
}

double readGpuLinkRate(const Release& release, const Element& gpu) {
  return gpuLinkRateOf(release, readArchitecture(release, gpu), readInteger(gpu, Key::Sm).value_or(0));
}

ClassRole readClass(const Release& release, std::string_view text) {
  for (const auto& [prefix, role] : release.classes) {
    if (hasPrefix(text, prefix)) return role;
  }
  return ClassRole::Switch;
}

CpuMake readCpuMake(const Release& release, const Element& cpu) {
  for (const auto& [arch, vendor, make] : release.cpuSpellings) {
    if (cpu.text(Key::Arch).starts_with(arch) && cpu.text(Key::Vendor).starts_with(vendor)) return make;
  }
  return CpuMake::Unknown;
}

double readCpuBandwidth(const Release& release, const Element& cpu) {
  for (const auto& [kind, rate] : release.cpuRates) {
    if (isOfKind(release, cpu, kind)) return rate;
  }
  return kLocalBandwidth;
}

bool isRomeClass(const Release& release, const Element& cpu) {
  return std::ranges::any_of(release.romeClass,
                             [&](const auto& kind) { return isOfKind(release, cpu, kind); });
}

}  // namespace topo
