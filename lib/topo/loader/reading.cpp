#include "topo/loader/reading.hpp"

#include <algorithm>

#include "topo/base/pcie_link.hpp"
#include "topo/base/text.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

std::uint64_t readDigits(std::string_view text, int base) {
  if (text.size() == 1 && isDigit(text[0])) return static_cast<std::uint64_t>(text[0] - '0');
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

double rateFrom(const std::vector<RateFrom>& rates, int number) {
  const auto found =
      std::find_if(rates.begin(), rates.end(), [&](const auto& entry) { return number >= entry.from; });
  return (found == rates.end() ? rates.back() : *found).rate;
}

/// A Broadcom switch shows as two levels of switches. Which chip this is a level of, if any.
std::optional<int> broadcomChip(const Release& release, const Element& pci, bool asChild) {
  const auto broadcom = static_cast<int>(kBroadcomVendor);
  if (readInteger(pci, Key::Vendor) != broadcom || readInteger(pci, Key::SubsystemVendor) != broadcom)
    return std::nullopt;
  const auto device = readInteger(pci, Key::Device);
  const int level = readInteger(pci.text(Key::SubsystemDevice)) >> 12;
  if (device == 0xc010 && level == 0xa) return device;
  return device == 0xc030 && release.flattensGen5Broadcom && level == (asChild ? 1 : 0) ? device
                                                                                        : std::nullopt;
}

}  // namespace

int readInteger(std::string_view text) {
  return static_cast<int>(readDigits(text, 0));
}

std::optional<int> readInteger(const Element& element, Key key) {
  const auto* attribute = element.find(key);
  return attribute != nullptr ? std::optional(readInteger(attribute->value)) : std::nullopt;
}

std::uint64_t readHex(std::string_view text) {
  return readDigits(text, 16);
}

std::uint64_t readBusNumber(std::string_view text) {
  std::uint64_t number = 0;
  for (const char c : text) {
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
  for (const auto& spelling : release.linkSpeeds) {
    if (!speed.empty() && speed[0] == spelling.prefix[0] && speed.starts_with(spelling.prefix))
      return spelling.generation;
  }
  return std::nullopt;
}

std::optional<std::string> spellingFor(const Release& release, int generation) {
  auto spelling = speedSpelling(generation);
  if (!readGeneration(release, spelling)) spelling = formatNumber(*leadingNumber(spelling)) + " GT/s";
  return readGeneration(release, spelling) ? std::optional(spelling) : std::nullopt;
}

double readLinkBandwidth(const Release& release, const Element& pci) {
  const int lanes = readInteger(pci.text(Key::LinkWidth));
  return pcieBandwidth(readGeneration(release, pci.text(Key::LinkSpeed)).value_or(kAssumedGeneration),
                       lanes == 0 ? kAssumedLanes : lanes);
}

bool isAbsorbed(const Release& release, const Element& pci) {
  const auto chip = pci.parent->is(Tag::Pci) ? broadcomChip(release, pci, true) : std::nullopt;
  return chip && broadcomChip(release, *pci.parent, false) == chip && !isAbsorbed(release, *pci.parent);
}

double readNetBandwidth(const Element& net) {
  constexpr int kAssumedMegabits = 10000;
  const int megabits = readInteger(net.text(Key::Speed));
  return (megabits > 0 ? megabits : kAssumedMegabits) / 8000.0;
}

double readGpuLinkRate(const Release& release, const Element& gpu) {
  if (!release.readsGcn) return rateFrom(release.nvlinkRates, readInteger(gpu.text(Key::Sm)));
  const auto gcn = gpu.text(Key::Gcn);
  const auto name = release.gcnIsNumber ? gcnName(std::to_string(readInteger(gcn))) : gcnName(gcn);
  return std::find_if(release.xgmiRates.begin(), release.xgmiRates.end(),
                      [&](const auto& entry) { return name.starts_with(entry.prefix); })
      ->rate;
}

ClassRole readClass(const Release& release, std::string_view text) {
  if (text.starts_with("0x03") || (release.acceleratorClassIsGpu && text.starts_with("0x120000")))
    return ClassRole::Gpu;
  if (text.starts_with("0x02")) return ClassRole::Nic;
  if (text.starts_with("0x068000")) return ClassRole::GpuSwitch;
  return text.starts_with("0x068001") ? ClassRole::Cpu : ClassRole::Switch;
}

CpuMake readCpuMake(const Element& cpu) {
  const auto arch = cpu.text(Key::Arch);
  if (arch.starts_with("arm64")) return CpuMake::Arm;
  if (arch.starts_with("ppc64")) return CpuMake::Power;
  if (!arch.starts_with("x86_64")) return CpuMake::Unknown;
  const auto vendor = cpu.text(Key::Vendor);
  if (vendor.starts_with("GenuineIntel")) return CpuMake::Intel;
  if (vendor.starts_with("AuthenticAMD")) return CpuMake::Amd;
  return vendor.starts_with("CentaurHauls") || vendor.starts_with("  Shanghai  ") ? CpuMake::Zhaoxin
                                                                                  : CpuMake::UnknownX86;
}

double readCpuBandwidth(const Release& release, const Element& cpu) {
  const auto family = readInteger(cpu, Key::FamilyId);
  const int model = readInteger(cpu.text(Key::ModelId));
  switch (readCpuMake(cpu)) {
    case CpuMake::Intel: return rateFrom(release.intelRates, family == 6 ? model : 0);
    case CpuMake::Amd: return 16;
    case CpuMake::Zhaoxin: return family == 7 && model == 91 ? 9 : 6;
    case CpuMake::Arm: return 6;
    case CpuMake::Power: return 32;
    case CpuMake::UnknownX86:
    case CpuMake::Unknown: break;
  }
  return kLocalBandwidth;
}

bool isRomeClass(const Element& cpu) {
  const auto family = readInteger(cpu, Key::FamilyId);
  return readCpuMake(cpu) == CpuMake::Amd &&
         (family == 175 || (family == 143 && readInteger(cpu, Key::ModelId) >= 49));
}

}  // namespace topo
