#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace topo::test {

/// What all_reduce_perf prints of a run with eight ranks on each of these hosts, which peaks at that many
/// GB/s.
inline std::string testTable(const std::vector<std::string>& hosts, double peak) {
  const auto ranks = 8 * hosts.size();
  std::string out =
      "# nThread 1 nGpus 1 minBytes 1048576 maxBytes 8589934592 step: 8192(factor)\n#\n# Using devices\n";
  for (std::size_t rank = 0; rank < ranks; ++rank)
    out += fmt::format("#  Rank {:2} Group  0 Pid   7530 on {:>10} device  {} [0x84] NVIDIA H100\n", rank,
                       hosts[rank / 8], rank % 8);
  out +=
      "#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw "
      "  busbw #wrong\n";
  for (const auto& [bytes, bus] : {std::pair(1048576.0, peak / 20), std::pair(8589934592.0, peak)}) {
    const double algorithm = bus * static_cast<double>(ranks) / static_cast<double>(2 * ranks - 2);
    const auto half =
        fmt::format("  {:7.1f}  {:6.2f}  {:6.2f}      0", bytes / algorithm / 1000, algorithm, bus);
    out += fmt::format("{0:12.0f}  {1:12.0f}     float     sum      -1{2}{2}\n", bytes, bytes / 4, half);
  }
  return out + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1\n#\n";
}

}  // namespace topo::test
