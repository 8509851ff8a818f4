#include "topo/xml/meaning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"

namespace topo {

std::optional<std::int64_t> numberOf(std::string_view text) {
  return parseDecimalOrHex<std::int64_t>(text);
}

PciIds idsOf(const Element& pci) {
  PciIds ids;
  const auto read = [&](Key key, std::optional<std::uint32_t>& id) {
    const auto* attribute = pci.find(key);
    if (attribute == nullptr) return;
    if (attribute->isPlain && attribute->value.starts_with("0x")) {
      id = static_cast<std::uint32_t>(attribute->number);
    } else {
      id = parseInteger<std::uint32_t>(attribute->value, 16);
    }
  };
  read(Key::Class, ids.classCode);
  read(Key::Vendor, ids.vendor);
  read(Key::Device, ids.device);
  read(Key::SubsystemVendor, ids.subsystemVendor);
  read(Key::SubsystemDevice, ids.subsystemDevice);
  // The libraries write a bare base class, 0x03, for a device that sysfs does not show.
  const auto classText = pci.text(Key::Class);
  if (ids.classCode && classText.size() == (classText.starts_with("0x") ? 4 : 2)) *ids.classCode <<= 16U;
  return ids;
}

PcieLink linkOf(const Element& pci) {
  return PcieLink::parse(pci.text(Key::LinkSpeed), pci.text(Key::LinkWidth));
}

DeviceKind kindOf(const Element& pci) {
  auto held = DeviceKind::Other;
  for (const auto& child : pci.children()) {
    // A library's parser skips `npu`, which says what the device is all the same.
    if (child.skipped && child.tag != Tag::Npu) continue;
    const auto kind = child.tag == Tag::Gpu   ? DeviceKind::Gpu
                      : child.tag == Tag::Npu ? DeviceKind::Npu
                      : child.tag == Tag::Nic ? DeviceKind::Nic
                      : child.tag == Tag::Pci ? DeviceKind::Switch
                                              : held;
    held = std::min(held, kind);
  }
  if (held != DeviceKind::Other) return held;
  const auto ids = idsOf(pci);
  // Whoever lists a display device in a topology means a GPU, whatever its vendor.
  return ids.isDisplay() ? DeviceKind::Gpu : ids.kind();
}

std::optional<CpuSet> cpusOf(const Element& cpu) {
  auto text = trimmed(cpu.text(Key::Affinity));
  if (text.empty()) return std::nullopt;
  // 0,1,2,3 would pass for a mask, but a mask's lower words have eight digits.
  const auto words = text.size() - text.rfind(',') <= 6 ? split(text, ",") : std::vector<std::string_view>();
  const auto isNotBelow = [](auto a, auto b) {
    return !parseInteger(a) || parseInteger(a) >= parseInteger(b);
  };
  const bool ascends = words.size() > 1 && std::ranges::adjacent_find(words, isNotBelow) == words.end();
  if (ascends || contains(text, "-")) return CpuSet::fromList(text);
  if (auto mask = CpuSet::fromMask(text)) return mask;
  // One long number, as taskset prints it.
  if (text.starts_with("0x")) text.remove_prefix(2);
  if (contains(text, ",") || text.size() > CpuSet::kCapacity / 4) return CpuSet::fromMask(text);
  std::string grouped(text);
  for (auto end = grouped.size(); end > 8; end -= 8) grouped.insert(end - 8, 1, ',');
  return CpuSet::fromMask(grouped);
}

std::optional<std::int64_t> numaNodeOf(const Element& element) {
  const auto* cpu = element.enclosing(Tag::Cpu);
  return cpu != nullptr ? numberOf(*cpu, Key::NumaId) : std::nullopt;
}

std::string gcnName(std::string_view gcn) {
  gcn = gcn.substr(0, gcn.find(':'));
  if (gcn == "910") return "gfx90a";
  constexpr std::array<std::string_view, 6> kNumbers{"906", "908", "940", "941", "942", "950"};
  return std::ranges::count(kNumbers, gcn) > 0 ? "gfx" + std::string(gcn) : std::string(gcn);
}

bool isCapabilityOf(std::string_view sm, std::string_view architecture) {
  return architecture.size() >= 6 && sm == architecture.substr(3, architecture.size() - 4);
}

bool isDown(const Element& net) {
  return net.text(Key::State) == "down";
}

std::vector<const Element*> netsOf(const Element& holder) {
  std::vector<const Element*> nets;
  for (const auto& nic : holder.children()) {
    if (!nic.is(Tag::Nic)) continue;
    for (const auto& net : nic.children()) {
      if (net.is(Tag::Net)) nets.push_back(&net);
    }
  }
  return nets;
}

bool isPeerLink(const Element& element) {
  return element.is(Tag::Nvlink) || element.is(Tag::Xgmi) || element.is(Tag::Hccs);
}

bool leadsToGpuSwitch(const Element& link) {
  return link.text(Key::TClass).starts_with(kGpuSwitchClassText);
}

bool leadsToCpu(const Element& link) {
  return link.is(Tag::C2c) || link.text(Key::TClass).starts_with(kLinkedCpuClassText);
}

bool leadsToAccelerator(std::string_view targetClass) {
  return !targetClass.starts_with(kGpuSwitchClassText) && !targetClass.starts_with(kLinkedCpuClassText);
}

bool isLaterPartition(const Element& element) {
  return element.is(Tag::Gpu) && numberOf(element, Key::MloPart) >= 0 &&
         element.parent->child(Tag::Gpu) != &element;
}

std::string describe(const Element& element) {
  const auto named = [](std::string_view kind, std::string_view name) {
    return name.empty() ? fmt::format("this {}", kind) : fmt::format("{} {}", kind, name.substr(0, 64));
  };
  if (element.skipped) return fmt::format("<{}>", element.name.substr(0, 64));
  switch (element.tag) {
    case Tag::Cpu: return named("NUMA node", element.text(Key::NumaId));
    case Tag::Pci: return describeDevice(kindOf(element), element.text(Key::BusId));
    case Tag::Net: return named("net", element.text(Key::Name));
    case Tag::Gpu:
    case Tag::Npu: return describe(*element.parent);
    default: return fmt::format("<{}>", element.name);
  }
}

}  // namespace topo
