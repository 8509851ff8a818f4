#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace topo {

/// The speeds in GB/s at which channels are tried, highest first, on GPUs from an `sm` upward.
struct SpeedLadders {
  int fromSm;
  std::vector<double> withinHost;
  std::vector<double> withNetwork;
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

/// What becomes of the ports of one adapter. They are of one function, or each of its own.
struct PortFusion {
  enum class Kind : std::uint8_t {
    None,
    Pairs,           ///< those with one GUID, two at a time
    PairsIfUniform,  ///< the same, if that leaves every net of the host with as many ports
    InPlace,
    /// Those of several functions leave their place, and become the last child of their parent.
    MovingFunctions,
  };

  Kind kind = Kind::None;
  bool fusesWithinFunction = true;
  bool movesOntoCpu = false;  ///< moved ports below a CPU have no PCIe link, and all share the first such CPU
  std::size_t mostPorts = 8;
};

/// Everything in which the libraries' searches for rings and trees differ.
struct SearchRules {
  /// The GPUs from which a channel that enters by a net may start.
  enum class Starts : std::uint8_t { WidestInRotation, Nearest, OwnerThenNearest };
  /// How NVLS chooses the net of its next channel.
  enum class Heads : std::uint8_t {
    FirstNet,         ///< whether or not its owner heads a channel already
    NewOwnerLeaking,  ///< a net that is passed over keeps what was taken of its allowance
    NewOwner,
  };
  static constexpr int kNever = INT32_MAX;

  bool wasRecorded = false;  ///< plans of this very release have been compared with its own answers

  // What the search is given.
  PortFusion fusion{};
  bool splitsIntoGroups = false;    ///< GPUs between which the network is faster search apart
  bool forgetsOtherGroups = false;  ///< their GPUs neither relay nor count
  bool countsCardAsHop = false;
  bool dropsNetsWithinHost = false;  ///< unless the GPUs are better off with them
  bool alwaysDropsNetsWithinHost = false;
  bool heedsRailsAndPlanes = false;
  std::optional<int> fixedSm{};

  // Graphs and speeds.
  std::vector<SpeedLadders> ladders{};  ///< highest `sm` first
  int mostChannels = 32;
  bool measuresWidestAfterPolicy = false;
  bool needsTwoRingsForTwoIslands = false;
  bool treeMayHaveFewerChannels = false;
  int leastGpusForNvls = kNever;
  bool hasBuiltInModels = false;

  // One attempt.
  Crossing forcedCrossing = Crossing::Any;  ///< by NCCL_CROSS_NIC=1
  bool treesAlternate = false;
  bool alwaysTriesRepeat = false;
  Starts starts = Starts::WidestInRotation;
  Heads heads = Heads::NewOwner;
  bool prefersMoreGpuLinks = false;

  // The sequence of attempts.
  bool startsAtBestTypes = false;
  int leastSmStoppingAtWorstType = kNever;  ///< of the paths to nets; otherwise the limit goes on to SYS
  bool crossesSimpleTrees = false;
  bool doublesTrees = false;
  bool fallsBackToNetZero = false;

  // What the job gets. In both tables the first row that fits counts.
  std::span<const ChannelFactor> channelFactors{};
  std::span<const ChannelCeiling> channelCeilings{};
};

/// Those of the oldest NCCL that is modelled. The release table has what has changed since.
SearchRules ncclSearchRules();
/// Gives GPUs from `sm` 100 their own speeds. Those of the network go on with Hopper's from 42.
void setBlackwellSpeeds(SearchRules& rules, std::vector<double> withinHost, std::vector<double> withNetwork);
SearchRules rcclSearchRules();

}  // namespace topo
