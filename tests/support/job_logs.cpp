#include "support/job_logs.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "support/text.hpp"

namespace topo::test {
namespace {

std::vector<std::string> messagesOfRank(int local, int place, int hosts) {
  const int rank = 2 * place + local;
  const auto start = fmt::format(
      "ncclCommInitRank comm 0x55a0 rank {} nranks {} cudaDev {} nvmlDev {} busId {}3000 commId 0xc0ffee - "
      "Init ",
      rank, 2 * hosts, local, local, local + 1);
  std::vector<std::string> messages{"NCCL version 2.27.7+cuda12.8",
                                    "NCCL_IB_TIMEOUT set by environment to 20.",
                                    "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eth0:10.0.0.1<0>",
                                    "Using network IB",
                                    start + "START",
                                    "=== System : maxBw 48.0 totalBw 370.8 ===",
                                    "CPU/0-0 (1/1/3)"};
  for (int gpu = 0; gpu < 2; ++gpu) {
    messages.insert(
        messages.end(),
        {fmt::format("+ PCI[48.0] - PCI/0-{}1000 (1000c03010000100)", gpu + 1),
         fmt::format("              + PCI[48.0] - GPU/0-{}3000 ({})", gpu + 1, 2 * place + gpu),
         "                            + NVL[370.8] - NVS/0-0",
         fmt::format("              + PCI[48.0] - NIC/0-{}4000", gpu + 1),
         fmt::format("                            + NET[50.0] - NET/0-{0} (0/a{1}b{0}/1/50.000000)", gpu,
                     place)});
  }
  messages.insert(
      messages.end(),
      {"==========================================",
       "Pattern 4, crossNic 0, nChannels 4, bw 24.000000/24.000000, type NVL/PXN, sameChannels 0",
       fmt::format("comm 0x55a0 rank {} nRanks {} nNodes {} localRanks 2 localRank {} MNNVL 0", rank,
                   2 * hosts, hosts, local),
       "8 coll channels, 8 collnet channels, 0 nvls channels, 8 p2p channels, 2 p2p channels per peer",
       start + "COMPLETE",
       fmt::format("Channel 00/0 : {}[{}] -> {}[{}] via P2P/CUMEM", rank, local, rank ^ 1, local ^ 1)});
  for (const auto* way : {"receive", "send"}) {
    if (hosts > 1)
      messages.push_back(fmt::format("Channel 01/0 : 1[1] -> 2[0] [{}] via NET/IB/{}/GDRDMA", way, local));
  }
  return messages;
}

}  // namespace

std::string hostLog(const std::string& name, int place, int hosts) {
  const std::array ranks{messagesOfRank(0, place, hosts), messagesOfRank(1, place, hosts)};
  std::string out;
  // The ranks take turns, line by line.
  for (std::size_t line = 0; line < ranks[0].size(); ++line) {
    for (std::size_t local = 0; local < ranks.size(); ++local)
      out += fmt::format("{}:{}:{} [{}] NCCL INFO {}\n", name, 4100 + local, 4200 + local, local,
                         ranks[local][line]);
  }
  return out;
}

std::string jobLog(int hosts) {
  std::string out;
  for (int place = 0; place < hosts; ++place) out += hostLog(fmt::format("n{}", place + 1), place, hosts);
  return out;
}

std::string jobLogWith(int hosts, const std::string& from, const std::string& to) {
  const auto last = hostLog(fmt::format("n{}", hosts), hosts - 1, hosts);
  // Replacing `from` by itself fails if the log does not have it.
  return replaced(jobLog(hosts), last, replacedAll(replaced(last, from, from), from, to));
}

std::string infoLine(const std::string& message, const std::string& host) {
  return host + ":4100:4200 [0] NCCL INFO " + message + '\n';
}

std::string warningLine(const std::string& message) {
  return "\n[2026-01-02 03:04:05] n1:4100:4200 [0] init.cc:88 NCCL WARN " + message + '\n';
}

}  // namespace topo::test
