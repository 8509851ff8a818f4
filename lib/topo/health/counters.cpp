#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"
#include "topo/inventory/slow_links.hpp"
#include "topo/inventory/wear.hpp"

#include <map>

namespace topo {

namespace {

/// The median of the same count on the other parts of a peer group; nothing if none has it.
template <class Part>
std::optional<std::int64_t> usualCount(const Wear& wear, const Part& part,
                                       const std::vector<const Part*>& peers) {
  std::vector<std::int64_t> counts;
  for (const auto* peer : peers) {
    for (const auto& other : peer != &part ? wearOf(*peer) : std::vector<Wear>()) {
      if (other.isOfSameEvents(wear)) counts.push_back(other.count);
    }
  }
  if (counts.empty()) return std::nullopt;
  std::ranges::sort(counts);
  return counts[(counts.size() - 1) / 2];
}

/// Counts run from the last boot or reset, so they are judged beside those of peers, which share that time.
/// Returns the finding about the counts that are far off, if any are.
template <class Part>
Finding* reportWear(const Checkup& checkup, const Part& part, const std::vector<const Part*>& peers) {
  constexpr std::int64_t kFarAbove = 10;
  Finding* finding = nullptr;
  for (const auto& wear : wearOf(part)) {
    if (wear.count < wear.many) continue;
    const auto usual = usualCount(wear, part, peers);
    if (wear.count / kFarAbove < usual.value_or(wear.many)) continue;
    if (finding != nullptr) {
      finding->note("also {}{}", counted(wear.count, wear.noun), wear.place());
      continue;
    }
    finding =
        &checkup.report(Rule::WornDevice, "{} has counted {}{}{}", describe(checkup.node, part),
                        Count(wear.count, wear.noun), wear.place(), usual ? ", far above its peers" : "");
    if (usual) finding->note("its peers have counted about {}", *usual);
  }
  return finding;
}

/// Calls `visit` with each part that has a high count, and its peers.
template <class Part>
void forEachWithHighCount(const Checkup& checkup, const std::vector<Part>& parts, const auto& visit) {
  const auto hasHighCount = [](const Part& part) {
    return std::ranges::any_of(wearOf(part), [](const Wear& wear) { return wear.count >= wear.many; });
  };
  if (std::ranges::none_of(parts, hasHighCount)) return;
  std::map<decltype(peerGroupOf(checkup.node, parts.front())), std::vector<const Part*>> groups;
  for (const auto& part : parts) groups[peerGroupOf(checkup.node, part)].push_back(&part);
  for (const auto& part : parts) {
    if (hasHighCount(part) && checkup.scope.covers(part))
      visit(part, groups.at(peerGroupOf(checkup.node, part)));
  }
}

void checkWear(const Checkup& checkup) {
  const auto& node = checkup.node;
  forEachWithHighCount(checkup, node.devices, [&](const Device& device, const auto& peers) {
    auto* finding = reportWear(checkup, device, peers);
    if (finding == nullptr) return;
    finding->on(device.id);
    if (!leadsToJobDevice(node, device)) finding->severity = Severity::Note;
  });
  forEachWithHighCount(checkup, node.ports, [&](const Port& port, const auto& peers) {
    auto* finding = port.counts.saturated.empty() ? reportWear(checkup, port, peers) : nullptr;
    if (finding == nullptr) return;
    finding->onPort(node.busIdOf(port), port.label);
    if (!carriesJobs(port.role)) finding->severity = Severity::Note;
  });
}

}  // namespace

void checkCounters(const Checkup& checkup) {
  checkWear(checkup);
  const auto& node = checkup.node;
  for (const auto& device : node.devices) {
    if (device.memoryErrors > 0)
      checkup
          .report(Rule::UncorrectedErrors, "{} has counted {}", describe(node, device),
                  Count(*device.memoryErrors, "uncorrected memory error"))
          .on(device.id)
          .about(DifferenceKind::MemoryErrors);
    if (device.badPagesInUse > 0)
      checkup
          .report(Rule::UncorrectedErrors, "the driver of {} has failed to retire {}", describe(node, device),
                  Count(*device.badPagesInUse, "bad page"))
          .on(device.id);
    for (const auto& block : device.blockErrors) {
      if (block.isMemory() || block.notCorrected() <= 0) continue;
      checkup
          .report(Rule::UncorrectedErrors, "{} has counted {} in its block {}", describe(node, device),
                  Count(block.notCorrected(), "uncorrected error"), block.name)
          .on(device.id)
          .about(DifferenceKind::BlockErrors);
    }
    if (device.busErrors > 0)
      checkup
          .report(Rule::UncorrectedErrors, "the PCIe link of {} has counted {}", describe(node, device),
                  Count(*device.busErrors, "uncorrected error"))
          .on(device.id)
          .about(DifferenceKind::BusErrors);
  }
  for (const auto& port : node.ports) {
    if (port.counts.saturated.empty() || !checkup.scope.covers(port)) continue;
    checkup
        .report(Rule::CountersSaturated, "{} has filled its {} {}", describe(node, port),
                port.counts.saturated.size() > 1 ? "counters" : "counter", listed(port.counts.saturated))
        .onPort(node.busIdOf(port), port.label);
  }
}

}  // namespace topo
