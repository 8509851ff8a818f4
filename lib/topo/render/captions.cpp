#include "topo/render/captions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {

std::string partitionText(const Device& device) {
  std::vector<std::string> modes;
  for (const auto& mode : {device.computeMode, device.memoryMode}) {
    if (mode) modes.push_back(*mode);
  }
  auto text = fmt::format("{}", fmt::join(modes, ", "));
  if (!device.isPartition()) return text;
  return counted(device.functionCount, "partition") + (text.empty() ? "" : " (" + text + ")");
}

std::string acceleratorText(const Device& device) {
  if (device.ids.isDataDirect()) return "Data Direct path of a ConnectX-8";
  if (device.availability == Availability::Hidden) return "not visible here";
  if (device.availability == Availability::Bonded) return "member of a bond";
  if (!device.accelerator) return "";
  const auto& facts = *device.accelerator;
  std::vector<std::string> parts;
  if (facts.architecture) {
    parts.push_back(*facts.architecture);
  } else if (facts.capability) {
    parts.push_back(fmt::format("sm_{}", *facts.capability));
  }
  if (facts.aiCores) parts.push_back(fmt::format("{} AI cores", *facts.aiCores));
  if (facts.vectorCores) parts.push_back(fmt::format("{} vector cores", *facts.vectorCores));
  if (facts.simulatedAs) parts.push_back("simulated as " + *facts.simulatedAs);
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string cpuLinkText(const Inventory& node, const Device& device) {
  const auto tally = tallyLinks(node, device);
  if (tally.c2c > 0) return countedLinks(tally.c2c, LinkTechnology::C2c) + " to CPU";
  return tally.toCpu > 0 ? countedLinks(tally.toCpu, *tally.technology) + " to CPU" : "";
}

std::string renderNodeText(const Device& device) {
  return device.accelerator && device.accelerator->renderNode
             ? fmt::format("renderD{}", *device.accelerator->renderNode)
             : "";
}

std::string summaryOf(const Inventory& node) {
  const auto count = [](const auto& items, const auto& counts) {
    return static_cast<std::size_t>(std::ranges::count_if(items, counts));
  };
  const auto accelerators = [&](DeviceKind kind) {
    const auto all = count(node.devices, [&](const Device& device) { return device.kind == kind; });
    const auto physical =
        count(node.devices, [&](const Device& device) { return device.kind == kind && device.isPhysical(); });
    return counted(physical, nameOf(kind)) + (all > physical ? " in " + counted(all, "partition") : "");
  };
  std::vector<std::string> parts;
  if (node.hosts.size() > 1) parts.push_back(counted(node.hosts.size(), "host"));
  parts.push_back(counted(count(node.numaNodes, [](const NumaNode& each) { return each.number.has_value(); }),
                          "NUMA node"));
  parts.push_back(accelerators(DeviceKind::Gpu));
  if (!node.inOrder(DeviceKind::Npu).empty()) parts.push_back(accelerators(DeviceKind::Npu));
  parts.push_back(counted(
      node.inOrder(DeviceKind::Nic).size() + count(node.ports, [](const Port& port) { return !port.device; }),
      "NIC"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace topo
