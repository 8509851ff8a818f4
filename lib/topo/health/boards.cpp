// Numbers of GPUs, partitions and links that the hardware never has.
#include <fmt/ranges.h>

#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/health/checks.hpp"
#include "topo/inventory/boards.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

namespace topo {
namespace {

using Gpus = std::vector<const Device*>;

void checkGpuCount(const Checkup& checkup, const Board& board, const Gpus& gpus) {
  const auto count = gpus.size();
  const bool isShare = checkup.node.isGuest != false && (count == 1 || count == 2 || count == 4);
  if (isShare || std::ranges::count(board.gpuCounts, count) > 0) return;
  checkup
      .report(Rule::BoardIncomplete, "the node has {} of the {}, whose board has {}", counted(count, "GPU"),
              board.model, fmt::join(board.gpuCounts, " or "))
      .note("{}", count < board.gpuCounts.back() ? "a GPU has probably left the bus"
                                                 : "topo may not know this board");
}

/// Where some have fewer than others, that is a finding of its own.
void checkLinkCount(const Checkup& checkup, const Board& board, Gpus gpus) {
  const auto& node = checkup.node;
  const auto onBus = gpus.size();
  std::erase_if(gpus,
                [](const Device* gpu) { return !gpu->showsLinks() || gpu->accelerator->hasLinksDown(); });
  if (gpus.size() < 2 || board.links == 0 || node.hidesDevices || !node.failedSources.empty()) return;
  std::int64_t most = 0;
  for (const auto* gpu : gpus) most = std::max(most, tallyLinks(node, *gpu).total());
  const auto due = board.isMesh ? std::min<std::int64_t>(board.links, std::ssize(gpus) - 1) : board.links;
  // A guest with part of a board is often given no links at all, or only those among its GPUs.
  const bool isShare =
      onBus < board.gpuCounts.front() || (node.isGuest == true && onBus < board.gpuCounts.back());
  if (most >= due || (isShare && (most == 0 || !board.isMesh))) return;
  const auto technology = board.isMesh ? LinkTechnology::Xgmi : LinkTechnology::Nvlink;
  if (most > 0) {
    checkup.report(Rule::BoardIncomplete, "no GPU has more than {}, where the {} has {}",
                   countedLinks(most, technology), board.model, due);
  } else {
    checkup
        .report(Rule::BoardIncomplete, "no GPU has any of the {} that the {} has",
                countedLinks(due, technology), board.model)
        .severity = node.isGuest == true ? Severity::Warning : Severity::Error;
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
  // A library's dump holds only the GPUs of its job.
  const bool isOfJob = checkup.node.isLibrarysDump();
  std::map<std::pair<std::size_t, const Board*>, Gpus> byBoard;
  for (const auto& device : checkup.node.devices) {
    if (const auto* board = boardOf(device); board != nullptr && device.isPhysical() && !isOfJob)
      byBoard[{device.host, board}].push_back(&device);
  }
  for (const auto& [key, gpus] : byBoard) {
    checkGpuCount(checkup, *key.second, gpus);
    checkLinkCount(checkup, *key.second, gpus);
  }
  checkPartitionCounts(checkup);
  checkBridgedCards(checkup);
}

}  // namespace topo
