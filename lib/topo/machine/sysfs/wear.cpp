#include "topo/machine/sysfs/wear.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace topo {
namespace {

/// The number after `label` in a file of labels and numbers.
std::optional<std::int64_t> countAfter(const Answer& text, std::string_view label) {
  const auto words = text ? split(*text, " \n") : std::vector<std::string_view>();
  const auto found = std::ranges::find(words, label);
  return words.end() - found > 1 ? parseInteger<std::uint32_t>(found[1]) : std::nullopt;
}

void addCount(std::optional<std::int64_t>& total, std::optional<std::int64_t> count) {
  if (count) total = total.value_or(0) + *count;
}

}  // namespace

std::optional<std::int64_t> readUncorrectedMemoryErrors(const Machine& machine, const PciFunction& function) {
  std::optional<std::int64_t> total;
  for (const auto& name : machine.list(function.path() + "/ras", Need::Detail)) {
    if (name.ends_with("_err_count"))
      addCount(total, countAfter(function.value("ras/" + name, Need::Detail), "ue:"));
  }
  return total;
}

std::optional<std::int64_t> readUncorrectedBusErrors(const PciFunction& function) {
  std::optional<std::int64_t> total;
  for (const auto& end :
       {std::optional(function), function.id().function == 0 ? function.port() : std::nullopt}) {
    if (!end) continue;
    addCount(total, countAfter(end->value("aer_dev_fatal", Need::Detail), "TOTAL_ERR_FATAL"));
    addCount(total, countAfter(end->value("aer_dev_nonfatal", Need::Detail), "TOTAL_ERR_NONFATAL"));
  }
  return total;
}

std::vector<std::string> readSaturatedCounters(const Machine& machine, const NetworkPort& port) {
  constexpr auto kLimits = std::to_array<std::pair<const char*, int>>({{"symbol_error", 65535},
                                                                       {"port_rcv_errors", 65535},
                                                                       {"port_xmit_discards", 65535},
                                                                       {"link_downed", 255},
                                                                       {"link_error_recovery", 255},
                                                                       {"local_link_integrity_errors", 15}});
  std::vector<std::string> saturated;
  if (port.kind != PortKind::Rdma || !port.number || port.isDown) return saturated;
  for (const auto& [name, limit] : kLimits) {
    if (machine.number(
            fmt::format("/sys/class/infiniband/{}/ports/{}/counters/{}", port.name, *port.number, name),
            Need::Detail) == limit)
      saturated.emplace_back(name);
  }
  return saturated;
}

std::optional<LinkStates> readXgmiStates(const PciFunction& function, const Machine& machine) {
  constexpr std::size_t kFirstState = 264;
  constexpr std::size_t kStates = 8;
  const auto metrics = machine.ask(Topic::File, function.path() + "/gpu_metrics", Need::Detail).value_or("");
  // After its size come its format and revision. Only 1.7 and 1.8 have the states at a fixed place.
  if (metrics.size() < kFirstState + 2 * kStates || metrics[2] != 1 || (metrics[3] != 7 && metrics[3] != 8))
    return std::nullopt;
  LinkStates states;
  for (std::size_t at = kFirstState; at < kFirstState + 2 * kStates; at += 2) {
    if (metrics[at + 1] == 0 && metrics[at] == 1) ++states.up;
    if (metrics[at + 1] == 0 && metrics[at] == 0) ++states.down;
  }
  return states;
}

}  // namespace topo
