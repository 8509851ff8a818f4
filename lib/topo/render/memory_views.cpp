#include "topo/render/memory_views.hpp"

#include <array>

#include "topo/base/json.hpp"
#include "topo/render/verdict_views.hpp"

namespace topo {
namespace {

std::string sizeText(std::optional<std::int64_t> bytes) {
  if (!bytes) return "unknown";
  constexpr std::array<std::string_view, 5> kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(*bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, kUnits[unit]);
}

/// A name, a size and its share of `whole`, with the figures aligned on the right.
void addShare(Table& table, std::string name, std::optional<std::int64_t> bytes, std::int64_t whole,
              Ink ink = Ink::Plain) {
  const auto share =
      bytes && whole > 0
          ? fmt::format("{:5.1f}%", 100 * static_cast<double>(*bytes) / static_cast<double>(whole))
          : "";
  table.add({{std::move(name), ink}, {fmt::format("{:>10}", sizeText(bytes))}, {share, Ink::Dim}});
}

std::string titleOf(const Workload& workload) {
  if (workload.kind == Workload::Kind::None) return "no job or pod";
  return fmt::format("{} {}", workload.kind == Workload::Kind::SlurmJob ? "Slurm job" : "pod", workload.id);
}

std::string holdersAsTree(const MemoryReport& report, const Style& style) {
  const auto& devices = report.devices;
  if (devices.empty()) return "No device reports its memory.\n";
  std::string out;
  for (const auto& memory : devices) {
    const auto& device = memory.device;
    auto whole = memory.unaccounted().value_or(0);
    for (const auto& group : memory.workloads) whole += group.bytes;
    out +=
        fmt::format("{}{}  {}{} used{}\n", out.empty() ? "" : "\n",
                    style(Ink::Bold, fmt::format("{} {}{}", nameOf(memory.kind),
                                                 device.index ? fmt::format("{}  ", *device.index) : "",
                                                 device.id.str())),
                    device.model ? printable(*device.model) + "  " : "",
                    device.processRefusal && !device.memoryUsed ? "unknown how much is"
                                                                : sizeText(device.memoryUsed.value_or(whole)),
                    !device.memoryUsed   ? " by processes"
                    : device.memoryTotal ? " of " + sizeText(device.memoryTotal)
                                         : "");
    if (device.memoryReserved)
      out += style(Ink::Dim, fmt::format("(the driver reserves {} more)", sizeText(device.memoryReserved))) +
             '\n';
    if (device.processRefusal)
      out += style(Ink::Yellow, "(the driver does not tell all of its processes)") + '\n';
    Table table;
    for (const auto& group : memory.workloads) {
      const auto branch = Branch().below(&group == &memory.workloads.back() && !memory.unaccounted());
      addShare(table, branch.own + titleOf(group.workload), group.bytes, whole);
      for (const auto& process : group.processes) {
        addShare(table,
                 fmt::format("{}{} {}{}", branch.below(&process == &group.processes.back()).own, process.pid,
                             process.command.empty() ? "(ended, or not visible)" : process.command,
                             process.user.empty() ? "" : " (" + process.user + ")"),
                 process.bytes, whole);
      }
    }
    if (memory.unaccounted())
      addShare(table, Branch().below(true).own + "no process accounts for", memory.unaccounted(), whole);
    out += table.str(style);
  }
  return out;
}

std::string holdersAsJson(const MemoryReport& report, const Style& /*style*/) {
  const auto& devices = report.devices;
  constexpr std::array<std::string_view, 3> kKinds{"slurm", "kubernetes", "none"};
  auto out = Json::array();
  for (const auto& memory : devices) {
    auto workloads = Json::array();
    for (const auto& group : memory.workloads) {
      auto processes = Json::array();
      for (const auto& process : group.processes)
        processes.push_back({{"pid", process.pid},
                             {"command", process.command},
                             {"user", process.user.empty() ? Json() : Json(process.user)},
                             {"bytes", orNull(process.bytes)}});
      workloads.push_back({{"kind", kKinds.at(static_cast<std::size_t>(group.workload.kind))},
                           {"id", group.workload.id},
                           {"bytes", group.bytes},
                           {"processes", std::move(processes)}});
    }
    const auto& device = memory.device;
    out.push_back({{"busid", device.id.str()},
                   {"kind", lowerCase(nameOf(memory.kind))},
                   {"number", orNull(device.index)},
                   {"model", orNull(device.model)},
                   {"total", orNull(device.memoryTotal)},
                   {"used", orNull(device.memoryUsed)},
                   {"reserved", orNull(device.memoryReserved)},
                   {"refusal", orNull(device.memoryRefusal ? device.memoryRefusal : device.processRefusal)},
                   {"unaccounted", orNull(memory.unaccounted())},
                   {"workloads", std::move(workloads)}});
  }
  return jsonText(withVerdict({{"schema", kJsonSchema}, {"devices", std::move(out)}}, report.assessment())) +
         '\n';
}

void addOwners(Table& table, const OwnerNode& node, const Branch& branch, std::int64_t whole) {
  for (const auto& child : node.children) {
    const auto below = branch.below(&child == &node.children.back());
    addShare(table, below.own + child.name, child.bytes, whole);
    addOwners(table, child, below, whole);
  }
}

std::string traceAsTree(const Decomposition& decomposition, const Style& style) {
  constexpr std::array<std::string_view, 3> kMoments{"at its peak, timestamp", "at the end, timestamp",
                                                     "at timestamp"};
  std::string out = decomposition.devices.empty() ? "The trace has no allocation.\n\n" : "";
  for (const auto& device : decomposition.devices) {
    out += fmt::format("{} {} {}\n", style(Ink::Bold, "Device " + device.device),
                       kMoments.at(static_cast<std::size_t>(decomposition.instant.kind)), device.time);
    Table owners;
    addShare(owners, "driver total", device.driver.bytes, device.driver.bytes, Ink::Bold);
    addOwners(owners, device.driver, {}, device.driver.bytes);
    if (device.pooled.bytes > 0) {
      // Shares are of the driver's total, unless the dump lacks the blocks that enclose the pools.
      const auto whole = std::max(device.driver.bytes, device.pooled.bytes);
      addShare(owners, parseInteger(device.device) ? "pools, inside the driver's blocks" : "pools",
               device.pooled.bytes, whole, Ink::Bold);
      addOwners(owners, device.pooled, {}, whole);
    }
    Table pools;
    pools.add({{"Pool", Ink::Bold},
               {fmt::format("{:>10}", "Peak"), Ink::Bold},
               {fmt::format("{:>10}", "End"), Ink::Bold}});
    for (const auto& [name, usage] : device.pools)
      pools.add({{name},
                 {fmt::format("{:>10}", sizeText(usage.peak))},
                 {fmt::format("{:>10}", sizeText(usage.end))}});
    out += fmt::format("{}\n{}\n", owners.str(style), pools.str(style));
  }
  out += counted(decomposition.unmatchedFrees, "unmatched free");
  if (decomposition.missingFrees > 0)
    out += fmt::format(", {} allocated again without a free", counted(decomposition.missingFrees, "address"));
  if (decomposition.repeatedRows > 0)
    out += fmt::format(", {} counted once", counted(decomposition.repeatedRows, "repeated row"));
  return out + '\n';
}

Json jsonOfOwner(const OwnerNode& node) {
  auto children = Json::array();
  for (const auto& child : node.children) children.push_back(jsonOfOwner(child));
  return {{"name", node.name}, {"bytes", node.bytes}, {"children", std::move(children)}};
}

std::string traceAsJson(const Decomposition& decomposition, const Style& /*style*/) {
  auto devices = Json::array();
  for (const auto& device : decomposition.devices) {
    auto pools = Json::array();
    for (const auto& [name, usage] : device.pools)
      pools.push_back(
          {{"name", name}, {"peak", usage.peak}, {"peak_timestamp", usage.peakTime}, {"end", usage.end}});
    devices.push_back({{"device", device.device},
                       {"timestamp", device.time},
                       {"driver", jsonOfOwner(device.driver)},
                       {"pooled", jsonOfOwner(device.pooled)},
                       {"pools", std::move(pools)}});
  }
  return jsonText(withVerdict({{"schema", kJsonSchema},
                               {"devices", std::move(devices)},
                               {"unmatched_frees", decomposition.unmatchedFrees},
                               {"missing_frees", decomposition.missingFrees},
                               {"repeated_rows", decomposition.repeatedRows}},
                              {})) +
         '\n';
}

constexpr auto kMemoryViews = std::to_array<MemoryView>({
    {"tree", holdersAsTree, traceAsTree},
    {"json", holdersAsJson, traceAsJson},
});

}  // namespace

std::span<const MemoryView> allMemoryViews() {
  return kMemoryViews;
}

}  // namespace topo
