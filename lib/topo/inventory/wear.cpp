#include "topo/inventory/wear.hpp"

namespace topo {
namespace {

std::vector<Wear> wearInFields(const auto& part) {
  std::vector<Wear> all;
  const auto add = [&]<class T>(const Field& field, const T& value) {
    if constexpr (std::same_as<T, std::optional<std::int64_t>>) {
      if (field.wear.noun != nullptr && value) all.push_back({field.wear.noun, "", *value, field.wear.many});
    }
  };
  visitFields(add, part);
  return all;
}

}  // namespace

std::vector<Wear> wearOf(const Device& device) {
  constexpr std::int64_t kManyInBlock = 1000;
  auto all = wearInFields(device);
  for (const auto& block : device.blockErrors) {
    if (!block.isMemory()) all.push_back({"corrected error", block.name, block.corrected, kManyInBlock});
  }
  return all;
}

std::vector<Wear> wearOf(const Port& port) {
  return wearInFields(port);
}

std::optional<std::int64_t> countOtherErrors(const Device& gpu) {
  if (gpu.blockErrors.empty()) return std::nullopt;
  std::int64_t count = 0;
  for (const auto& block : gpu.blockErrors) count += block.isMemory() ? 0 : block.notCorrected();
  return count;
}

}  // namespace topo
