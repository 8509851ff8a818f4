// Numbers of GPUs, partitions and links that the hardware never has.
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

void reportBoardShortfall(const Checkup& checkup, const BoardShortfall& shortfall) {
  auto& finding = checkup.report(Rule::BoardIncomplete, "{}", describe(shortfall));
  if (shortfall.kind == BoardShortfall::Kind::Gpus) {
    const bool hasTooFew = std::cmp_less(shortfall.found, shortfall.board->gpuCounts.back());
    finding.note("{}", hasTooFew ? "a GPU has probably left the bus" : "topo may not know this board");
    // Not every hypervisor shows itself, so a guest's usual share stays a warning.
    const bool mayBeShare = shortfall.found == 1 || shortfall.found == 2 || shortfall.found == 4;
    if (hasTooFew && checkup.node.isGuest == false && !mayBeShare) finding.severity = Severity::Error;
  } else if (shortfall.mayBeShare) {
    finding.note("that is usual only for a virtual machine with a share of a board");
    if (checkup.node.isGuest != false) finding.severity = Severity::Note;
  } else if (4 * shortfall.found <= 3 * shortfall.due && checkup.node.isGuest != true) {
    finding.severity = Severity::Error;
  }
}

/// A mode splits each GPU in the same way, into one of a few numbers.
void checkPartitionCounts(const Checkup& checkup) {
  const auto& node = checkup.node;
  constexpr std::array<std::size_t, 6> kPossible{1, 2, 3, 4, 6, 8};
  const auto isWholeGpu = [](const Device& device) {
    return device.kind == DeviceKind::Gpu && device.isPhysical();
  };
  const auto splitOf = [](const Device& gpu) {
    return std::tuple(gpu.host, gpu.ids.device, gpu.computeMode);
  };
  std::map<decltype(splitOf(Device{})), std::size_t> mostPartitions;
  for (const auto& gpu : node.devices) {
    if (!isWholeGpu(gpu)) continue;
    auto& most = mostPartitions[splitOf(gpu)];
    most = std::max(most, gpu.functionCount);
  }
  for (const auto& gpu : node.devices) {
    if (!isWholeGpu(gpu) || !gpu.accelerator || node.hidesDevices) continue;
    const auto most = mostPartitions.at(splitOf(gpu));
    if (most == gpu.functionCount && std::ranges::count(kPossible, most) > 0) continue;
    checkup
        .report(Rule::BoardIncomplete, "{} has {}{}", describe(node, gpu),
                counted(gpu.functionCount, "partition"),
                most > gpu.functionCount ? fmt::format(" where its peers have {}", most)
                                         : ", which no mode gives")
        .on(gpu.id);
  }
}

/// Bridges join two cards or four, so three that are linked have lost one.
void checkBridgedCards(const Checkup& checkup) {
  const auto& node = checkup.node;
  const auto isOneOfThree = [&](const Device& gpu) {
    return gpu.kind == DeviceKind::Gpu && gpu.ids.device && gpu.isPhysical() && boardOf(gpu) == nullptr &&
           linksToPhysicalPeers(node, gpu).size() == 2;
  };
  if (node.source != Inventory::Source::Machine || node.hidesDevices ||
      std::ranges::count_if(node.devices, isOneOfThree) != 3 || !findLinkShortfalls(node).empty())
    return;
  const auto& first = *std::ranges::find_if(node.devices, isOneOfThree);
  checkup
      .report(Rule::BoardIncomplete, "{} is one of three linked cards, where a bridge joins two or four",
              describe(node, first))
      .on(first.id);
}

}  // namespace

void checkBoards(const Checkup& checkup) {
  for (const auto& shortfall : findBoardShortfalls(checkup.node)) reportBoardShortfall(checkup, shortfall);
  checkPartitionCounts(checkup);
  checkBridgedCards(checkup);
}

}  // namespace topo
