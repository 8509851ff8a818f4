#include "topo/machine/sysfs/gpu_metrics.hpp"

#include <fmt/format.h>

namespace topo {

std::optional<XgmiStates> readXgmiStates(const PciFunction& function, const Machine& machine) {
  constexpr std::size_t kFirstState = 264;
  constexpr std::size_t kStates = 8;
  const auto path = function.path() + "/gpu_metrics";
  const auto metrics = machine.ask(Topic::File, path, Need::Detail).value_or("");
  // After its size come its format and revision. Formats 2 and 3 are those of APUs.
  if (metrics.size() < 4) return std::nullopt;
  const unsigned format = static_cast<unsigned char>(metrics[2]);
  const unsigned revision = static_cast<unsigned char>(metrics[3]);
  if (format > 3 || (format == 1 && revision > 8))
    return XgmiStates{.unknownFormat = fmt::format("{}.{}", format, revision)};
  if (format != 1 || revision < 7) return std::nullopt;
  if (metrics.size() < kFirstState + 2 * kStates) {
    machine.noteUnread({path, "it is cut short"});
    return std::nullopt;
  }
  XgmiStates states;
  for (std::size_t at = kFirstState; at < kFirstState + 2 * kStates; at += 2) {
    if (metrics[at + 1] == 0 && metrics[at] == 1) ++states.up;
    if (metrics[at + 1] == 0 && metrics[at] == 0) ++states.down;
  }
  return states;
}

}  // namespace topo
