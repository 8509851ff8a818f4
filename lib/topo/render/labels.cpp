#include "topo/render/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"

namespace topo {

Labels::Labels(const Outline& outline) {
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu}) {
    for (const auto& device : numberedDevices(outline, kind)) numbers_[device.pci] = device.number;
  }
}

std::string Labels::title(const Element& element) const {
  if (element.tag == Tag::Cpu) {
    return numberOf(element, Key::NumaId) >= 0 ? describe(element) : "no NUMA node";
  }
  const auto kind = nameOf(element.tag == Tag::Nic ? DeviceKind::Nic : kindOf(element));
  const auto number = numbers_.find(&element);
  return number == numbers_.end() ? std::string(kind) : fmt::format("{} {}", kind, number->second);
}

std::string linkText(const Element& pci) {
  const auto most = linkOf(pci);
  const auto now = currentLinkOf(pci);
  return now == most ? most.str() : fmt::format("{}, now {}", most.str(), now.str());
}

std::vector<bool> narrowLinks(const Outline& outline) {
  std::vector<bool> narrow(outline.elements().size());
  const auto devices = outline.all(Tag::Pci);
  const auto modelOf = [](const Element& pci) {
    return std::tuple(kindOf(pci), pci.text(Key::Class), pci.text(Key::Device));
  };
  std::map<std::tuple<DeviceKind, std::string_view, std::string_view>, std::vector<double>> byModel;
  for (const auto* pci : devices) {
    const auto bandwidth = linkOf(*pci).bandwidth();
    if (linkOf(*pci) != currentLinkOf(*pci)) narrow[pci->index] = true;
    if (!bandwidth || kindOf(*pci) == DeviceKind::Switch) continue;
    byModel[modelOf(*pci)].push_back(*bandwidth);
    auto least = *bandwidth;
    for (const auto* above = pci->parent; above->is(Tag::Pci); above = above->parent) {
      const auto own = linkOf(*above).bandwidth().value_or(least);
      if (own < least) narrow[above->index] = true;
      least = std::min(least, own);
    }
  }
  for (auto& [model, bandwidths] : byModel) std::sort(bandwidths.begin(), bandwidths.end());
  for (const auto* pci : devices) {
    const auto peers = byModel.find(modelOf(*pci));
    const auto bandwidth = linkOf(*pci).bandwidth();
    if (bandwidth && peers != byModel.end() && *bandwidth < peers->second[peers->second.size() / 2])
      narrow[pci->index] = true;
  }
  return narrow;
}

std::string acceleratorText(const Element& accelerator) {
  std::vector<std::string> parts;
  const auto sm = accelerator.text(Key::Sm);
  if (accelerator.tag == Tag::Npu) {
    if (accelerator.has(Key::Soc)) parts.emplace_back(accelerator.text(Key::Soc));
    if (accelerator.has(Key::AiCores))
      parts.push_back(fmt::format("{} AI cores", accelerator.text(Key::AiCores)));
    if (accelerator.has(Key::VectorCores))
      parts.push_back(fmt::format("{} vector cores", accelerator.text(Key::VectorCores)));
    if (accelerator.has(Key::Simulated))
      parts.push_back(fmt::format("simulated as {}", accelerator.text(Key::Simulated)));
  } else if (accelerator.has(Key::Gcn)) {
    parts.push_back(gcnName(accelerator.text(Key::Gcn)));
  } else if (!sm.empty() && !accelerator.has(Key::Arch)) {
    parts.push_back(fmt::format("sm_{}", sm));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string cpuLinkText(const Element& accelerator) {
  for (const auto& link : accelerator.children()) {
    if (leadsToCpu(link)) return fmt::format("{} to CPU", link.name);
  }
  return "";
}

std::string netText(const Element& net) {
  if (isDown(net)) return "down";
  const auto speed = numberOf(net, Key::Speed);
  return speed > 0 ? netSpeedText(*speed) : "";
}

}  // namespace topo
