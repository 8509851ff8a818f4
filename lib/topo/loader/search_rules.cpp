#include "topo/loader/search_rules.hpp"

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
constexpr auto kBlackwellLocal = std::to_array<double>({90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18});
constexpr auto kBlackwellNetwork = std::to_array<double>(
    {96, 86, 80, 48, 45.1, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12});
constexpr auto kNcclLadders = std::to_array<SpeedLadders>({{100, kBlackwellLocal, kBlackwellNetwork},
                                                           {90, kHopperLocal, kHopperNetwork},
                                                           {INT_MIN, kOldLocal, kOldNetwork}});

constexpr auto kRcclSpeeds =
    std::to_array<double>({48, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12});
constexpr auto kRcclLadders = std::to_array<SpeedLadders>({{INT_MIN, kRcclSpeeds, kRcclSpeeds}});

constexpr auto kRcclFactors = std::to_array<ChannelFactor>({
    {"gfx94", 2, ChannelFactor::Holds::Always, 16},
    {"gfx94", 4, ChannelFactor::Holds::Always, 4},
    {"gfx90a", {}, ChannelFactor::Holds::WithinHost, 4},
    {"gfx906", {}, ChannelFactor::Holds::WithinHostIfAllLinked, 4},
});
constexpr auto kRcclCeilings = std::to_array<ChannelCeiling>({{"gfx94", 128, 64}, {"", 32, 32}});

}  // namespace

SearchRules ncclSearchRules() {
  return {.splitsIntoGroups = true,
          .countsCardAsHop = true,
          .heedsRailsAndPlanes = true,
          .ladders = kNcclLadders,
          .needsTwoRingsForTwoIslands = true,
          .searchesNvls = true,
          .startsFromOwner = true,
          .startsAtBestTypes = true};
}

SearchRules rcclSearchRules() {
  return {.dropsNetsWithinHost = true,
          .fixedSm = 60,
          .ladders = kRcclLadders,
          .mostChannels = 64,
          .measuresWidestAfterPolicy = true,
          .treeMayHaveFewerChannels = true,
          .hasBuiltInModels = true,
          .forcedCrossing = Crossing::Alternating,
          .treesAlternate = true,
          .alwaysTriesRepeat = true,
          .prefersMoreGpuLinks = true,
          .crossesSimpleTrees = true,
          .doublesTrees = true,
          .fallsBackToNetZero = true,
          .channelFactors = kRcclFactors,
          .channelCeilings = kRcclCeilings};
}

}  // namespace topo
