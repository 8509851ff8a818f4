#include "topo/inventory/boards.hpp"

#include <algorithm>

namespace topo {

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
      {"A100",   kNvidiaVendor, {0x20b0, 0x20b2}, {4, 8, 16}, 12},
      {"A800",   kNvidiaVendor, {0x20f3}, {4, 8}},
      {"H100",   kNvidiaVendor, {0x2330}, {4, 8}, 18},
      {"H200",   kNvidiaVendor, {0x2335}, {4, 8}, 18},
      {"H800",   kNvidiaVendor, {0x2324}, {4, 8}},
      {"H20",    kNvidiaVendor, {0x2329}, {8}},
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

bool isGamingCard(const Device& device) {
  // Since Turing each chip has 128 ids, and the GeForce cards take the lowest of them.
  constexpr std::uint32_t kFirstTuring = 0x1e00;
  const auto id = device.ids.device.value_or(0);
  return device.ids.vendor == kNvidiaVendor && device.ids.hasDisplayOutput() && id >= kFirstTuring &&
         (id & 0x7fU) < 0x20;
}

}  // namespace topo
