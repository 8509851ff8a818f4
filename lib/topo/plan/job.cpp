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

int jobChannelsOf(const SearchSpace& space, const ModelFit& fit, std::string_view architecture, int channels,
                  double speed) {
  constexpr double kFastChannel = 45;
  constexpr int kFewChannels = 16;
  int count = channels * factorFor(space, fit, architecture);
  if (space.sm >= kHopperSm && space.usesNetwork() && speed > kFastChannel && count < kFewChannels)
    count *= 2;
  for (const auto& ceiling : space.rules().channelCeilings) {
    if (!architecture.starts_with(ceiling.architecture)) continue;
    count = std::min(count, space.usesNetwork() ? ceiling.acrossHosts : ceiling.withinHost);
    break;
  }
  const auto& settings = space.release().settings;
  count = std::clamp(settings.mostChannels.value_or(count), 1, count);
  return std::max(count, std::min(settings.leastChannels.value_or(count), space.release().mostChannels));
}

std::optional<double> nvlsBusBandwidthOf(const PlannedGraph& nvls, int sm) {
  const double efficiency = sm >= kBlackwellSm ? 0.74 : 0.85;
  const double heads = nvls.channelCount;
  if (heads < 2) return std::nullopt;
  return heads *
         std::min(nvls.settings.speedInter, 2 * efficiency * nvls.settings.speedIntra * (heads - 1) / heads);
}

}  // namespace topo
