#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace topo {

/// The speeds in GB/s at which channels are tried, highest first, on GPUs from an `sm` upward.
struct SpeedLadders {
  int fromSm;
  std::span<const double> withinHost;
  std::span<const double> withNetwork;
};

/// Whether a channel may leave by another net than that by which it entered.
enum class Crossing : std::uint8_t {
  None,
  Any,
  Alternating,  ///< any, but every second channel swaps its predecessor's entry and exit
};

/// How many channels a job runs for each one that was searched, on GPUs whose `gcn` starts with a prefix.
struct ChannelFactor {
  enum class Holds : std::uint8_t { Always, WithinHost, WithinHostIfAllLinked };

  std::string_view architecture;
  std::optional<int> ranks;
  Holds holds;
  int factor;
};

/// The most channels that a job runs on such GPUs.
struct ChannelCeiling {
  std::string_view architecture;
  int withinHost;
  int acrossHosts;
};

/// Everything in which the libraries' searches for rings and trees differ.
struct SearchRules {
  bool wasRecorded = false;  ///< plans of this very release have been compared with its own answers

  // What the search is given.
  bool fusesPorts = false;
  bool splitsIntoGroups = false;  ///< GPUs between which the network is faster search apart
  bool countsCardAsHop = false;
  bool dropsNetsWithinHost = false;
  bool heedsRailsAndPlanes = false;
  std::optional<int> fixedSm{};

  // Graphs and speeds.
  std::span<const SpeedLadders> ladders{};  ///< highest `sm` first
  int mostChannels = 32;
  bool measuresWidestAfterPolicy = false;
  bool needsTwoRingsForTwoIslands = false;
  bool treeMayHaveFewerChannels = false;
  bool searchesNvls = false;
  bool hasBuiltInModels = false;

  // One attempt.
  Crossing forcedCrossing = Crossing::Any;  ///< by NCCL_CROSS_NIC=1
  bool treesAlternate = false;
  bool alwaysTriesRepeat = false;
  bool startsFromOwner = false;  ///< otherwise from the GPUs nearest to the net, in an order that rotates
  bool prefersMoreGpuLinks = false;

  // The sequence of attempts.
  bool startsAtBestTypes = false;
  bool crossesSimpleTrees = false;
  bool doublesTrees = false;
  bool fallsBackToNetZero = false;

  // What the job gets. In both tables the first row that fits counts.
  std::span<const ChannelFactor> channelFactors{};
  std::span<const ChannelCeiling> channelCeilings{};
};

SearchRules ncclSearchRules();
SearchRules rcclSearchRules();

}  // namespace topo
