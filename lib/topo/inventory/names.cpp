#include "topo/inventory/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>

#include "topo/base/text.hpp"

namespace topo {

std::string describe(const Inventory& node, const Device& device) {
  auto name = describeDevice(device.kind, device.address) + hostSuffix(node, device.host);
  if (node.hosts.size() > 1 && device.accelerator && device.accelerator->rank)
    name += fmt::format(" (rank {})", *device.accelerator->rank);
  return name;
}

std::string listedAddresses(const std::vector<const Device*>& devices, std::size_t most) {
  std::vector<std::string> addresses;
  addresses.reserve(devices.size());
  for (const auto* device : devices) addresses.push_back(device->address);
  return listed(addresses, most);
}

std::string describe(const Inventory& node, const Port& port) {
  return "port " + port.label + hostSuffix(node, node.nodeOf(port).host);
}

std::string describe(const NumaNode& numaNode) {
  return numaNode.number ? fmt::format("NUMA node {}", *numaNode.number) : "no NUMA node";
}

std::string describeParentOf(const Inventory& node, const Device& device) {
  return device.parent ? describe(node, *node.parentOf(device)) : describe(node.nodeOf(device));
}

std::string describeHost(const Inventory& node, std::size_t host) {
  return fmt::format("host {:#x}", node.hosts[host].hash.value_or(0));
}

std::string hostSuffix(const Inventory& node, std::size_t host) {
  return node.hosts.size() > 1 ? " of " + describeHost(node, host) : "";
}

std::string titleOf(const Device& device) {
  return device.number ? fmt::format("{} {}", nameOf(device.kind), *device.number)
                       : std::string(nameOf(device.kind));
}

std::string physicalTitleOf(const Inventory& node, const Device& device) {
  const auto partitions = node.partitionsOf(device);
  if (partitions.empty()) return titleOf(device);
  std::vector<std::int64_t> numbers;
  numbers.reserve(partitions.size());
  for (const auto* partition : partitions) {
    if (partition->number) numbers.push_back(*partition->number);
  }
  if (numbers.empty()) return titleOf(device);
  const bool isRange = numbers.back() - numbers.front() + 1 == std::ssize(numbers);
  return isRange ? fmt::format("{} {}-{}", nameOf(device.kind), numbers.front(), numbers.back())
                 : fmt::format("{} {}", nameOf(device.kind), fmt::join(numbers, ","));
}

std::string describe(const CpuModel& cpu) {
  std::string text(trimmed(cpu.vendor.value_or(cpu.arch.value_or(""))));
  if (cpu.family) text += fmt::format(" family {}", *cpu.family);
  if (cpu.model) text += fmt::format(" model {}", *cpu.model);
  return std::string(trimmed(text));
}

std::string_view nameOf(LinkTechnology technology) {
  constexpr std::array<std::string_view, 4> kNames{"NVLink", "XGMI", "C2C", "HCCS"};
  return kNames.at(static_cast<std::size_t>(technology));
}

std::string countedLinks(std::int64_t count, LinkTechnology technology) {
  return fmt::format("{} {}{}{}", count, nameOf(technology),
                     technology == LinkTechnology::Nvlink ? "" : " link", count == 1 ? "" : "s");
}

std::string netSpeedText(std::int64_t megabits) {
  if (megabits < 1000) return fmt::format("{} Mb/s", megabits);
  return fmt::format("{} Gb/s", static_cast<double>(megabits) / 1000);
}

std::string linkWithBandwidth(const PcieLink& link) {
  return link.bandwidth() ? fmt::format("{} ({} GB/s)", link.str(), formatNumber(*link.bandwidth()))
                          : link.str();
}

}  // namespace topo
