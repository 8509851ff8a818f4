#include "topo/plan/job.hpp"

#include <algorithm>

#include "topo/fabric/local_nets.hpp"
#include "topo/plan/search_space.hpp"

namespace topo {
namespace {

constexpr int kUsualFactor = 2;

int factorFor(const SearchSpace& space, const ModelFit& fit, std::string_view architecture) {
  using enum ChannelFactor::Holds;
  constexpr int kChordalFactor = 4;
  for (const auto& row : space.rules().channelFactors) {
    const bool holds = row.holds == Always ||
                       (!space.usesNetwork() && (row.holds == WithinHost || areAllLinked(space.policy)));
    // A job across hosts has more ranks than one host's GPUs.
    const bool hasRanks = !row.ranks || (!space.usesNetwork() && row.ranks == std::ssize(space.gpus));
    if (architecture.starts_with(row.architecture) && hasRanks && holds) return row.factor;
  }
  return fit.model == BuiltInModel::Chordal && !space.usesNetwork() ? kChordalFactor : kUsualFactor;
}

}  // namespace

int channelsWantedBy(const SearchSpace& space, const ModelFit& fit, int channels, double speed) {
  constexpr double kFastChannel = 45;
  constexpr int kFewChannels = 16;
  const auto& rules = space.rules();
  const auto& gpu = space.fabric().nodes[space.gpus.front().node].asGpu();
  int count = channels * factorFor(space, fit, gpu.architecture);
  const bool mayDoubleTwice = space.sm >= kHopperSm && space.sm <= rules.mostSmDoublingTwice;
  if (mayDoubleTwice && space.usesNetwork() && speed > kFastChannel && count < kFewChannels) count *= 2;
  const auto& ceiling = *std::ranges::find_if(rules.channelCeilings, [&](const ChannelCeiling& each) {
    return gpu.architecture.starts_with(each.architecture);
  });
  if (ceiling.isAtMostComputeUnits && gpu.sm > 0) count = std::min(count, *gpu.sm);
  return std::min(count, space.usesNetwork() ? ceiling.acrossHosts : ceiling.withinHost);
}

int channelsAllowedOf(int wanted, const Release& release) {
  const auto& settings = release.settings;
  const auto cap = settings.channelCap();
  const int least = std::max(settings.leastChannels.value_or(0), settings.leastBlocks.value_or(0));
  return std::max(cap ? std::min(wanted, cap->channels) : wanted, std::min(least, release.mostChannels));
}

void adopt(AgreedGraph& agreed, const AgreedGraph& other, const Release& release) {
  agreed.channels = std::min(agreed.channels, other.channels);
  agreed.speedIntra = std::min(agreed.speedIntra, other.speedIntra);
  agreed.speedInter = std::min(agreed.speedInter, other.speedInter);
  agreed.typeIntra = std::max(agreed.typeIntra, other.typeIntra);
  agreed.typeInter = std::max(agreed.typeInter, other.typeInter);
  agreed.isSimpleTree = agreed.isSimpleTree || (other.isSimpleTree && release.tuning.takesAnySimpleTree);
}

AgreedGraph proposalOf(const PlannedGraph& graph, const Fabric& fabric) {
  const auto& settings = graph.settings;
  const auto lastEntry = graph.channels.empty() || graph.nets.empty()
                             ? std::nullopt
                             : std::optional(graph.channels.back().front());
  return {.channels = graph.channelCount,
          .speedIntra = settings.speedIntra,
          .speedInter = settings.speedInter,
          .typeIntra = settings.limitIntra,
          .typeInter = settings.limitInter,
          .isSimpleTree = settings.pattern == GraphPattern::Tree,
          .netLatency = lastEntry ? fabric.nodes[*lastEntry].asNet().latency : 0};
}

int channelsWithNvlsOf(const JobShape& job, const Release& release) {
  for (const auto& [fromSm, channels] : release.search.leastChannelsWithNvls) {
    if (job.nvls && job.leastSm >= fromSm) return std::max(job.channels, channels);
  }
  return job.channels;
}

}  // namespace topo
