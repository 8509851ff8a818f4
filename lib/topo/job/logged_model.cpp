#include "topo/job/logged_model.hpp"

#include <array>

#include "topo/plan/job.hpp"

namespace topo {
namespace {

/// The log does not name the GPUs' generation, but the speeds of their links and graphs tell enough of it.
int guessSm(const CommunicatorLog& communicator, const AgreedGraph& ring) {
  constexpr double kPastHopper = 400;
  constexpr double kPastAmpere = 300;
  double links = ring.typeIntra == PathType::Nvl ? ring.channels * ring.speedIntra : 0;
  for (const auto& entry :
       communicator.tree != nullptr ? std::span(*communicator.tree) : std::span<const TreeEntry>()) {
    if (entry.link == TreeEntry::Link::Nvlink) links = std::max(links, entry.bandwidth);
  }
  if (links > kPastHopper) return 100;
  return links > kPastAmpere || communicator.graphs.contains(GraphKind::Nvls) ? 90 : 80;
}

/// As the job adopts it; nothing if a host that logs its graphs has none of that kind.
std::optional<AgreedGraph> agreedGraphOf(const JobLog& job, const CommunicatorLog& largest, GraphKind kind,
                                         const Release& release) {
  std::optional<AgreedGraph> agreed;
  for (const auto& host : job.hosts) {
    const auto& graphs = host.largest.graphs;
    if (host.largest.ranks != largest.ranks || graphs.empty()) continue;
    if (!graphs.contains(kind)) return std::nullopt;
    if (!agreed) agreed = graphs.at(kind);
    adopt(*agreed, graphs.at(kind), release);
  }
  return agreed;
}

}  // namespace

bool isModelled(std::string_view collective) {
  constexpr auto kOnRings =
      std::to_array<std::string_view>({"all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce"});
  return std::ranges::count(kOnRings, collective) > 0;
}

std::optional<ModelledBandwidth> modelByLog(const JobLog& job, std::string_view collective) {
  const auto& largest = job.largestCommunicator();
  const auto logged = job.versions.empty() ? std::nullopt : job.releaseOf(job.versions.begin()->first);
  const auto release = logged.value_or(newestRelease(job.isRccl ? "rccl" : "nccl"));
  const auto ring = agreedGraphOf(job, largest, GraphKind::Ring, release);
  if (!ring || !isModelled(collective) || largest.ranks == 1) return std::nullopt;
  ModelledBandwidth byRings{
      std::min(ring->channels, largest.channels.value_or(ring->channels)) * ring->speedInter,
      "the log's rings"};
  const auto tree = agreedGraphOf(job, largest, GraphKind::Tree, release);
  if (collective != "all_reduce" || !tree || !(largest.ranks > 1 && largest.hosts > 0) ||
      !release.tuning.isKnown())
    return byRings;

  const bool hasLostNvls = std::ranges::any_of(
      job.hosts, [](const HostLog& host) { return host.signs.contains(Sign::NvlsGivenUp); });
  const int sm = guessSm(largest, *ring);
  const int channels = std::max(largest.channels.value_or(2 * ring->channels), 1);
  const JobShape shape{
      .ranks = *largest.ranks,
      .nodes = *largest.hosts,
      .leastSm = sm,
      .mostSm = sm,
      .ring = *ring,
      .tree = *tree,
      .nvls = hasLostNvls ? std::nullopt : agreedGraphOf(job, largest, GraphKind::Nvls, release),
      .channels = channels,
      .channelsWithNvls = channels};
  const CostModel model(shape, release);
  const auto* fastest = model.fastest();
  return fastest != nullptr ? ModelledBandwidth{model.busBandwidthOf(fastest->sustained), "the log's graphs"}
                            : byRings;
}

}  // namespace topo
