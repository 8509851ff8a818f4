#include "topo/inventory/device.hpp"

#include <algorithm>
#include <array>

#include "topo/inventory/boards.hpp"

namespace topo {

std::vector<std::string> FabricState::ailments() const {
  // Two bits each, of which 1 is yes and 2 is no.
  std::vector<std::string> found;
  auto mask = health.value_or(0);
  for (const auto* ailment : {"reduced bandwidth", "a route that is recovering", "an unhealthy route",
                              "a timeout that it is recovering from"}) {
    if ((mask & 3U) == 1) found.emplace_back(ailment);
    mask >>= 2U;
  }
  // Whether it has a partition follows the configuration's four bits, and there yes is the good answer.
  if ((mask >> 4U & 3U) == 2) found.emplace_back("no partition assigned");
  return found;
}

std::optional<std::string_view> FabricState::misconfiguration() const {
  constexpr auto kFaults = std::to_array<std::string_view>(
      {"a wrong system GUID", "a wrong chassis serial number", "no partition", "too few NVLinks",
       "GPU firmware that does not fit", "a wrong location", "an invalid GPU state, which takes a reset",
       "a fault that topo does not know"});
  // 0 is unknown, and 1 correct.
  const std::size_t code = health.value_or(0) >> 8U & 0xfU;
  return code < 2 ? std::nullopt : std::optional(kFaults.at(std::min(code - 2, kFaults.size() - 1)));
}

std::optional<FabricState::Condition> FabricState::condition() const {
  if (stage == Stage::Unknown) return std::nullopt;
  if (stage != Stage::Complete) return Condition::Unregistered;
  if (status.value_or(0) != 0) return Condition::Refused;
  if (misconfiguration()) return Condition::Misconfigured;
  return ailments().empty() ? Condition::Sound : Condition::Unwell;
}

PcieLink Device::bestLink() const {
  return {maximumLink.generation, maximumLink.lanes ? maximumLink.lanes : trainedLink.lanes};
}

PcieLink Device::currentLink() const {
  return {trainedLink.generation ? trainedLink.generation : maximumLink.generation,
          trainedLink.lanes ? trainedLink.lanes : maximumLink.lanes};
}

bool Device::isDescribed() const {
  // An NPU is listed from the bus alone, so it shows a driver only if a library named its SoC.
  return !ports.empty() || (accelerator && (kind != DeviceKind::Npu || accelerator->architecture));
}

std::optional<int> Device::linksDue() const {
  if (!accelerator || !accelerator->linksPresent) return std::nullopt;
  return std::min(*accelerator->linksPresent, wiredLinksOf(ids).value_or(INT32_MAX));
}

}  // namespace topo
