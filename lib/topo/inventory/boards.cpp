#include "topo/inventory/boards.hpp"

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peer_links.hpp"

#include <algorithm>
#include <map>

namespace topo {
namespace {

using BoardGpus = std::vector<const Device*>;

std::optional<BoardShortfall> findOddGpuCount(const Inventory& node, const Board& board, std::size_t count) {
  const bool isShare = node.isGuest != false && (count == 1 || count == 2 || count == 4);
  if (isShare || std::ranges::count(board.gpuCounts, count) > 0) return std::nullopt;
  return BoardShortfall{BoardShortfall::Kind::Gpus, &board, static_cast<std::int64_t>(count)};
}

/// Where some have fewer than others, that is a LinkShortfall.
std::optional<BoardShortfall> findTooFewLinks(const Inventory& node, const Board& board, BoardGpus gpus) {
  const auto onBus = gpus.size();
  std::erase_if(gpus, [](const Device* gpu) { return !gpu->showsLinks() || gpu->hasLinksDown(); });
  if (gpus.size() < 2 || board.links == 0 || node.hidesDevices || !node.failedSources.empty())
    return std::nullopt;
  std::int64_t most = 0;
  for (const auto* gpu : gpus) most = std::max(most, tallyLinks(node, *gpu).total());
  const auto due = board.isMesh ? std::min<std::int64_t>(board.links, std::ssize(gpus) - 1) : board.links;
  // A guest with part of a board is often given no links at all, or only those among its GPUs.
  const bool isUsualForShare = most == 0 || !board.isMesh;
  if (most >= due || (isUsualForShare && node.isGuest == true && onBus < board.gpuCounts.back()))
    return std::nullopt;
  return BoardShortfall{BoardShortfall::Kind::Links, &board, most, due,
                        isUsualForShare && onBus < board.gpuCounts.front()};
}

}  // namespace

const Board* boardOf(const Device& device) {
  if (device.kind != DeviceKind::Gpu || !device.ids.device) return nullptr;
  // clang-format off
  static const std::vector<Board> kBoards{
      {"MI300X", kAmdVendor,    {0x74a1, 0x74b5}, {8}, 7, true},
      {"MI308X", kAmdVendor,    {0x74a2, 0x74b6}, {4, 8}},
      {"MI325X", kAmdVendor,    {0x74a5, 0x74b9}, {8}, 7, true},
      {"MI350X", kAmdVendor,    {0x75a0, 0x75b0}, {8}, 7, true},
      {"MI355X", kAmdVendor,    {0x75a3, 0x75b3}, {8}, 7, true},
      {"MI250",  kAmdVendor,    {0x7408, 0x740c}, {8}},
      {"V100",   kNvidiaVendor, {0x1db1, 0x1db5, 0x1db8}, {4, 6, 8, 16}},
      {"A100",   kNvidiaVendor, {0x20b0, 0x20b2, 0x20b3}, {4, 8, 16}, 12},
      {"A800",   kNvidiaVendor, {0x20f3, 0x20bd}, {4, 8}, 8},
      {"H100",   kNvidiaVendor, {0x2330}, {4, 8}, 18},
      {"H200",   kNvidiaVendor, {0x2335}, {4, 8}, 18},
      {"H800",   kNvidiaVendor, {0x2324}, {4, 8}, 8},
      {"H20",    kNvidiaVendor, {0x2329, 0x232c}, {8}},
      {"B200",   kNvidiaVendor, {0x2901}, {8}, 18},
      {"B300",   kNvidiaVendor, {0x3182}, {8}, 18},
      {"GB200",  kNvidiaVendor, {0x2941}, {2, 4}, 18},
      {"GB300",  kNvidiaVendor, {0x31c2}, {2, 4}, 18},
  };
  // clang-format on
  const auto found = std::ranges::find_if(kBoards, [&](const Board& board) {
    return device.ids.vendor == board.vendor && std::ranges::count(board.devices, *device.ids.device) > 0;
  });
  return found != kBoards.end() ? &*found : nullptr;
}

std::optional<int> wiredLinksOf(const PciIds& ids) {
  // The H100 as a card, and the A800 and H800 in every form.
  constexpr std::array<std::uint32_t, 2> kWithTwelve{0x2321, 0x2331};
  constexpr std::array<std::uint32_t, 7> kWithEight{0x20bd, 0x20f3, 0x20f5, 0x20f6, 0x2322, 0x2324, 0x233a};
  if (ids.vendor != kNvidiaVendor) return std::nullopt;
  if (std::ranges::count(kWithTwelve, ids.device) > 0) return 12;
  return std::ranges::count(kWithEight, ids.device) > 0 ? std::optional(8) : std::nullopt;
}

std::vector<BoardShortfall> findBoardShortfalls(const Inventory& node) {
  if (node.isLibrarysDump()) return {};
  std::map<std::pair<std::size_t, const Board*>, BoardGpus> byBoard;
  for (const auto& device : node.devices) {
    if (const auto* board = boardOf(device); board != nullptr && device.isPhysical())
      byBoard[{device.host, board}].push_back(&device);
  }
  std::vector<BoardShortfall> shortfalls;
  for (const auto& [key, gpus] : byBoard) {
    const auto& board = *key.second;
    for (const auto& found :
         {findOddGpuCount(node, board, gpus.size()), findTooFewLinks(node, board, gpus)}) {
      if (found) shortfalls.push_back(*found);
    }
  }
  return shortfalls;
}

std::string describe(const BoardShortfall& shortfall) {
  const auto& [kind, board, found, due, mayBeShare] = shortfall;
  if (kind == BoardShortfall::Kind::Gpus)
    return fmt::format("the node has {} of the {}, whose board has {}", counted(found, "GPU"), board->model,
                       fmt::join(board->gpuCounts, " or "));
  const auto technology = board->isMesh ? LinkTechnology::Xgmi : LinkTechnology::Nvlink;
  if (found == 0)
    return fmt::format("no GPU has any of the {} that the {} has", countedLinks(due, technology),
                       board->model);
  return fmt::format("no GPU has more than {}, where the {} has {}", countedLinks(found, technology),
                     board->model, due);
}

bool isGamingCard(const Device& device) {
  // Since Turing each chip has 128 ids, and the GeForce cards take the lowest of them.
  constexpr std::uint32_t kFirstTuring = 0x1e00;
  const auto id = device.ids.device.value_or(0);
  return device.ids.vendor == kNvidiaVendor && device.ids.hasDisplayOutput() && id >= kFirstTuring &&
         (id & 0x7fU) < 0x20;
}

bool lacksP2p(const Inventory& node) {
  const auto gpus = node.inOrder(DeviceKind::Gpu);
  return gpus.size() > 1 && std::ranges::all_of(gpus, [&](const Device* gpu) {
           const auto said = gpu->accelerator ? gpu->accelerator->supportsP2p : std::nullopt;
           return said ? !*said && gpu->computeMode != "MIG"
                       : isGamingCard(*gpu) && tallyLinks(node, *gpu).total() == 0;
         });
}

bool hasC2c(const Inventory& node) {
  return std::ranges::any_of(node.devices, [&](const Device& device) {
    return device.ids.isIntegratedGpu() || tallyLinks(node, device).c2c > 0;
  });
}

}  // namespace topo
