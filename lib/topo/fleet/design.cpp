#include "topo/fleet/design.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"

namespace topo {
namespace {

template <class Model>
std::vector<Model> commonestFirst(const std::map<Model, int>& counts) {
  std::vector<Model> models;
  models.reserve(counts.size());
  for (const auto& [model, count] : counts) models.push_back(model);
  std::ranges::stable_sort(models, std::greater(), [&](const Model& model) { return counts.at(model); });
  return models;
}

}  // namespace

Design::Design(const Inventory& node, const std::set<DifferenceKind>& ignored) {
  if (!node.numaNodes.empty() && !ignored.contains(DifferenceKind::CpuModel))
    cpu_ = node.numaNodes.front().cpu;
  std::map<Model, int> gpus;
  std::map<Model, int> nics;
  for (const auto* device : node.endpoints()) {
    if (device->id) endpoints_.emplace_back(*device->id, device->kind);
    Model model{device->ids.vendor, device->ids.device};
    if (const auto& facts = device->accelerator)
      std::tie(model.architecture, model.capability) = std::tie(facts->architecture, facts->capability);
    if (!model.device && !model.architecture && !model.capability) continue;
    if (device->computes() && !ignored.contains(DifferenceKind::GpuModel)) ++gpus[model];
    if (!device->computes() && !ignored.contains(DifferenceKind::NicModel) && node.isMeantForJobs(*device))
      ++nics[model];
  }
  std::ranges::sort(endpoints_);
  gpus_ = commonestFirst(gpus);
  nics_ = commonestFirst(nics);
}

bool Design::Model::mayBe(const Model& other) const {
  return !differ(vendor, other.vendor) && !differ(device, other.device) &&
         !differ(architecture, other.architecture) && !differ(capability, other.capability);
}

bool Design::overlap(const Models& own, const Models& other) {
  const auto isAmong = [](const Model& model, const Models& models) {
    return std::ranges::any_of(models, [&](const Model& each) { return each.mayBe(model); });
  };
  return own.empty() || other.empty() || isAmong(own.front(), other) || isAmong(other.front(), own);
}

bool Design::mayBe(const Design& other) const {
  return !differInModel(cpu_, other.cpu_) && overlap(gpus_, other.gpus_) && overlap(nics_, other.nics_);
}

std::ptrdiff_t Design::likenessTo(const Design& other) const {
  const auto shared = std::ranges::count_if(
      endpoints_, [&](const auto& each) { return std::ranges::binary_search(other.endpoints_, each); });
  return 3 * shared - std::ssize(endpoints_) - std::ssize(other.endpoints_);
}

std::string describeDesign(const Inventory& node) {
  std::vector<std::string> parts;
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu, DeviceKind::Nic}) {
    auto devices = node.inOrder(kind);
    std::erase_if(devices, [&](const Device* device) {
      return kind == DeviceKind::Nic ? !node.isMeantForJobs(*device) : !device->isPhysical();
    });
    if (devices.empty()) continue;
    const auto& first = *devices.front();
    const auto facts = first.accelerator.value_or(Accelerator{});
    const auto model = facts.architecture ? *facts.architecture
                       : facts.capability ? fmt::format("sm_{}", *facts.capability)
                       : first.ids.device
                           ? fmt::format("{:04x}:{:04x}", first.ids.vendor.value_or(0), *first.ids.device)
                           : "";
    parts.push_back(counted(devices.size(), nameOf(kind)) + (model.empty() ? "" : " (" + model + ")"));
  }
  if (const auto cpu = node.numaNodes.empty() ? "" : describe(node.numaNodes.front().cpu); !cpu.empty())
    parts.push_back(cpu);
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace topo
