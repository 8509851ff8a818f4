#include "topo/machine/sysfs/wear.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

/// No count of events comes near it, and a few can be added up without overflow.
constexpr std::uint64_t kMostEvents = 1ULL << 48U;

std::optional<std::int64_t> parseCount(std::string_view text) {
  const auto count = parseInteger<std::uint64_t>(text);
  return count ? std::optional<std::int64_t>(std::min(*count, kMostEvents)) : std::nullopt;
}

/// The number after `label` in a file of labels and numbers.
std::optional<std::int64_t> countAfter(const Answer& text, std::string_view label) {
  return text ? parseCount(valueAfter(*text, label)) : std::nullopt;
}

void addCount(std::optional<std::int64_t>& total, std::optional<std::int64_t> count) {
  if (count) total = total.value_or(0) + *count;
}

/// Newer drivers name the files otherwise. Empty if the file holds no counts.
std::string_view blockOfFile(std::string_view name) {
  constexpr std::string_view kSuffix = "_err_count";
  if (name.starts_with("aca_")) return name.substr(4);
  return name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size()) : "";
}

void addRdmaCounts(const Machine& machine, const NetworkPort& port, PortCounts& counts) {
  struct Counter {
    const char* name;
    std::int64_t limit;
    std::optional<std::int64_t> PortCounts::*kept;
  };
  constexpr auto kCounters =
      std::to_array<Counter>({{"symbol_error", 65535, &PortCounts::symbolErrors},
                              {"port_rcv_errors", 65535, &PortCounts::receiveErrors},
                              {"port_xmit_discards", 65535, nullptr},
                              {"link_downed", 255, &PortCounts::linkDrops},
                              {"link_error_recovery", 255, &PortCounts::linkRecoveries},
                              {"local_link_integrity_errors", 15, nullptr}});
  for (const auto& [name, limit, kept] : kCounters) {
    const auto path =
        fmt::format("/sys/class/infiniband/{}/ports/{}/counters/{}", port.name, *port.number, name);
    const auto count = parseCount(machine.value(path, Need::Detail).value_or(""));
    if (count == limit) counts.saturated.emplace_back(name);
    if (kept != nullptr) counts.*kept = count;
  }
}

}  // namespace

std::vector<BlockErrors> readBlockErrors(const Machine& machine, const PciFunction& function) {
  std::vector<BlockErrors> blocks;
  for (const auto& name : machine.list(function.path() + "/ras", Need::Detail)) {
    const auto text = blockOfFile(name).empty() ? std::nullopt : function.value("ras/" + name, Need::Detail);
    if (const auto uncorrected = countAfter(text, "ue:")) {
      blocks.push_back({.name = std::string(blockOfFile(name)),
                        .corrected = countAfter(text, "ce:").value_or(0),
                        .uncorrected = *uncorrected,
                        .deferred = countAfter(text, "de:").value_or(0)});
    } else if (text) {
      machine.noteUnread({function.path() + "/ras/" + name, "the driver gives no counts in it"});
    }
  }
  return blocks;
}

std::optional<BadPages> readBadPages(const PciFunction& function) {
  const auto list = function.value("ras/gpu_vram_bad_pages", Need::Detail);
  if (!list) return std::nullopt;
  // Each line has a page, its size, and R for reserved, P for pending or F for failed.
  const auto lines = split(*list, "\n");
  return BadPages{std::ssize(lines),
                  std::ranges::count_if(lines, [](auto line) { return line.ends_with(": F"); })};
}

BusErrors readBusErrors(const PciFunction& function) {
  BusErrors errors;
  for (const auto& end :
       {std::optional(function), function.id().function == 0 ? function.port() : std::nullopt}) {
    if (!end) continue;
    const auto corrected = end->value("aer_dev_correctable", Need::Detail);
    // Advisory errors are requests that a device does not support, and say nothing of its link.
    if (const auto all = countAfter(corrected, "TOTAL_ERR_COR"))
      addCount(errors.corrected, *all - std::min(*all, countAfter(corrected, "NonFatalErr").value_or(0)));
    addCount(errors.uncorrected, countAfter(end->value("aer_dev_fatal", Need::Detail), "TOTAL_ERR_FATAL"));
    addCount(errors.uncorrected,
             countAfter(end->value("aer_dev_nonfatal", Need::Detail), "TOTAL_ERR_NONFATAL"));
  }
  return errors;
}

PortCounts readPortCounts(const Machine& machine, const NetworkPort& port) {
  PortCounts counts;
  if (port.isDown) return counts;
  if (port.kind == PortKind::Rdma && port.number) addRdmaCounts(machine, port, counts);
  const auto interface = port.linkLayer != "InfiniBand" ? findInterfaceOf(machine, port) : std::nullopt;
  if (!interface) return counts;
  // On Ethernet it is the interface that counts these.
  const auto countIn = [&](const char* file) {
    return parseCount(
        machine.value(fmt::format("/sys/class/net/{}/{}", *interface, file), Need::Detail).value_or(""));
  };
  counts.linkDrops = std::max(counts.linkDrops, countIn("carrier_down_count"));
  counts.receiveErrors = std::max(counts.receiveErrors, countIn("statistics/rx_crc_errors"));
  return counts;
}

}  // namespace topo
