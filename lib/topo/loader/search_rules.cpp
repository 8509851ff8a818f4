#include "topo/loader/search_rules.hpp"

#include <algorithm>
#include <array>
#include <climits>

namespace topo {
namespace {

constexpr auto kOldLocal = std::to_array<double>({40, 30, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3});
constexpr auto kOldNetwork =
    std::to_array<double>({48, 30, 28, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12});
constexpr auto kHopperLocal = std::to_array<double>({60, 50, 40, 30, 24, 20, 15, 12, 11, 6, 3});
constexpr auto kHopperNetwork =
    std::to_array<double>({48, 45, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12});

std::vector<double> listOf(std::span<const double> speeds) {
  return {speeds.begin(), speeds.end()};
}

constexpr auto kRcclSpeeds =
    std::to_array<double>({48, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12});

}  // namespace

SearchRules ncclSearchRules() {
  return {.splitsIntoGroups = true,
          .forgetsOtherGroups = true,
          .alwaysDropsNetsWithinHost = true,
          .ladders = {{90, listOf(kHopperLocal), listOf(kHopperNetwork)},
                      {INT_MIN, listOf(kOldLocal), listOf(kOldNetwork)}},
          .mostChannels = 16,
          .measuresWidestAfterPolicy = true,
          .leastGpusForNvls = 3,
          .stopsAtUnswitchedGpu = SearchRules::Unswitched::AnyOnOneHost,
          .forcedCrossing = Crossing::Alternating,
          .treesAlternate = true,
          .alwaysTriesRepeat = true,
          .heads = SearchRules::Heads::FirstNet,
          .crossesSimpleTrees = true,
          .fallsBackToNetZero = true,
          .channelCeilings = {{"", 32, 32}},
          .mostSmDoublingTwice = 90,
          .treeLimitsRings = true};
}

void setBlackwellSpeeds(SearchRules& rules, std::vector<double> withinHost, std::vector<double> withNetwork) {
  withNetwork.insert(withNetwork.end(), std::ranges::find(kHopperNetwork, 42), kHopperNetwork.end());
  std::erase_if(rules.ladders, [](const SpeedLadders& each) { return each.fromSm == kBlackwellSm; });
  rules.ladders.insert(rules.ladders.begin(), {kBlackwellSm, std::move(withinHost), std::move(withNetwork)});
}

SearchRules rcclSearchRules() {
  using enum ChannelFactor::Holds;
  return {.dropsNetsWithinHost = true,
          .fixedSm = 60,
          .ladders = {{INT_MIN, listOf(kRcclSpeeds), listOf(kRcclSpeeds)}},
          .mostChannels = 64,
          .measuresWidestAfterPolicy = true,
          .treeMayHaveFewerChannels = true,
          .models = ModelRules{},
          .forcedCrossing = Crossing::Alternating,
          .treesAlternate = true,
          .alwaysTriesRepeat = true,
          .prefersMoreGpuLinks = true,
          .crossesSimpleTrees = true,
          .doublesTrees = true,
          .fallsBackToNetZero = true,
          .channelFactors = {{"gfx94", 2, Always, 16},
                             {"gfx94", 4, Always, 4},
                             {"gfx90a", {}, WithinHost, 4},
                             {"gfx906", {}, WithinHostIfAllLinked, 4}},
          .channelCeilings = {{"gfx94", 128, 64}, {"", 32, 32}}};
}

}  // namespace topo
