#include "topo/machine/sysfs/xgmi.hpp"

namespace topo {

std::optional<ProbedLink> directXgmiLink(BusId peer, std::uint64_t weight, std::uint64_t leastBandwidth,
                                         std::uint64_t mostBandwidth) {
  // 13 joins partitions of one GPU, 15 two GPUs, 41 partitions of two GPUs. Others are routes of several
  // hops.
  if (weight != 13 && weight != 15 && weight != 41) return std::nullopt;
  if (leastBandwidth == 0 || mostBandwidth == 0) return ProbedLink{peer};
  const auto count = static_cast<int>(mostBandwidth / leastBandwidth);
  if (count <= 0) return std::nullopt;
  return ProbedLink{peer, count, PeerKind::Device,
                    weight == 15 ? std::optional<std::int64_t>(leastBandwidth) : std::nullopt};
}

}  // namespace topo
