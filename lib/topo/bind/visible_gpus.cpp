#include "topo/bind/visible_gpus.hpp"

#include <algorithm>
#include <array>
#include <set>
#include "topo/base/error.hpp"
#include "topo/base/text.hpp"

namespace topo {
namespace {

/// An entry is a place in the list, or the start of a unique id. The runtimes stop at the first that fits
/// nothing.
std::vector<const Device*> chosenBy(std::string_view list, const std::vector<const Device*>& offered) {
  std::vector<const Device*> chosen;
  for (const auto entry : split(list, ", ")) {
    const auto place = parseInteger<std::size_t>(entry);
    const auto bare = [](std::string_view id) {
      return lowerCase(id.substr(id.starts_with("GPU-") ? 4 : 0));
    };
    const auto named = std::ranges::find_if(offered, [&](const Device* gpu) {
      return entry.starts_with("GPU-") && gpu->accelerator &&
             bare(gpu->accelerator->uniqueId.value_or("")).starts_with(bare(entry));
    });
    const auto* gpu = place && *place < offered.size() ? offered[*place]
                      : named != offered.end()         ? *named
                                                       : nullptr;
    if (gpu == nullptr || std::ranges::count(chosen, gpu) > 0) break;
    chosen.push_back(gpu);
  }
  return chosen;
}

}  // namespace

std::vector<const Device*> inRuntimeOrder(std::vector<const Device*> gpus) {
  std::ranges::stable_sort(gpus, {}, [](const Device* gpu) {
    return gpu->accelerator ? gpu->accelerator->runtimeOrder : std::nullopt;
  });
  return gpus;
}

VisibleGpus findVisibleGpus(std::vector<const Device*> gpus, const Environment& environment) {
  std::vector<std::string> variables{"CUDA_VISIBLE_DEVICES"};
  if (!gpus.empty() && gpus.front()->kind == DeviceKind::Npu) variables = {"ASCEND_RT_VISIBLE_DEVICES"};
  if (!gpus.empty() && gpus.front()->ids.vendor == kAmdVendor)
    variables = {"ROCR_VISIBLE_DEVICES",
                 environment("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES"};
  VisibleGpus visible{inRuntimeOrder(gpus), ""};
  for (const auto& variable : variables) {
    if (const auto list = environment(variable)) visible = {chosenBy(*list, visible.gpus), variable};
  }
  if (visible.variable.empty()) visible.gpus = std::move(gpus);
  return visible;
}

}  // namespace topo
