#include "support/gpu_boards.hpp"

#include <fmt/format.h>

#include "support/elements.hpp"

namespace topo::test {
namespace {

constexpr int kBoardGpus = 8;

std::string boardAddress(int gpu, int offset) {
  return fmt::format("0000:{:02x}:00.0", 0x13 + 0x10 * gpu + offset);
}

std::string boardGpu(const Board& board, int gpu) {
  const bool isAmd = board.wiring == Board::Wiring::XgmiMesh;
  auto out =
      fmt::format("<gpu dev=\"{0}\" {1} rank=\"{0}\" gdr=\"1\">\n", gpu,
                  isAmd ? R"(sm="304" gcn="gfx942" arch="38911")" : fmt::format("sm=\"{}\"", board.sm));
  for (int peer = 0; isAmd && peer < kBoardGpus; ++peer) {
    if (peer != gpu)
      out += fmt::format("<xgmi target=\"{}\" count=\"1\" tclass=\"0x030200\"/>\n", boardAddress(peer, 0));
  }
  if (board.wiring == Board::Wiring::NvSwitch)
    out += "<nvlink target=\"0000:f0:00.0\" count=\"18\" tclass=\"0x068000\"/>\n";
  return pciElement(boardAddress(gpu, 0), "0x030200", out + "</gpu>\n");
}

std::string boardBranch(const Board& board, int gpu) {
  const auto nic = pciElement(boardAddress(gpu, 1), "0x020700",
                              fmt::format("<nic>\n<net name=\"mlx5_{0}\" dev=\"{0}\" speed=\"400000\" "
                                          "port=\"1\" guid=\"0xa{0}\" gdr=\"1\"/>\n</nic>\n",
                                          gpu));
  auto own = boardGpu(board, gpu);
  if (!board.hasSwitches) return own + nic;
  // An AMD GPU sits behind a switch of its own.
  if (board.wiring == Board::Wiring::XgmiMesh) own = pciElement(boardAddress(gpu, -1), "0x060400", own);
  return pciElement(boardAddress(gpu, -2), "0x060400", own + nic);
}

}  // namespace

std::string Board::xml() const {
  auto out = fmt::format("<system version=\"{}\">\n", wiring == Wiring::XgmiMesh ? 2 : 1);
  for (int node = 0; node < 2; ++node) {
    out += fmt::format(
        R"(<cpu numaid="{}" affinity="{:08x}" arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143">)"
        "\n",
        node, 0xffU << (8 * node));
    for (int gpu = 4 * node; gpu < 4 * (node + 1); ++gpu) out += boardBranch(*this, gpu);
    out += "</cpu>\n";
  }
  return out + "</system>\n";
}

}  // namespace topo::test
