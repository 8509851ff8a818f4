#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace topo {

// The compute capabilities at which the library's choices change.
inline constexpr int kVoltaSm = 70;
inline constexpr int kAmpereSm = 80;
inline constexpr int kHopperSm = 90;
inline constexpr int kBlackwellSm = 100;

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
  bool isAtMostComputeUnits = false;
};

/// A number of channels that holds from an `sm` upward.
struct ChannelsFrom {
  int fromSm;
  int channels;
};

/// How RCCL compares a node with its built-in models.
struct ModelRules {
  bool seesPathsAsWiring = false;  ///< after the policy, whatever the GPUs' `dev`; otherwise it sees links
  bool takesPixForPxb = false;
  bool overrunsBeyondEightGpus = false;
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

  /// What NCCL_IB_MERGE_NICS=0 does where an adapter has several ports.
  enum class WhenOff : std::uint8_t { Harmless, StopsJob, LosesFirstNet };

  Kind kind = Kind::None;
  bool fusesWithinFunction = true;
  bool movesOntoCpu = false;  ///< moved ports below a CPU have no PCIe link, and all share the first such CPU
  std::size_t mostPorts = 8;
  bool renumbersAllNets = false;  ///< but for the ports that it leaves apart within one function
  bool cameLate = false;          ///< so some builds with this version lack it
  WhenOff whenOff = WhenOff::Harmless;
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
  /// Which GPUs stop a job if they have no link to the NVSwitch.
  enum class Unswitched : std::uint8_t { None, FirstOnOneHost, AnyOnOneHost, Any };

  static constexpr int kNever = INT32_MAX;

  // What the search is given.
  PortFusion fusion{};
  bool splitsIntoGroups = false;    ///< GPUs between which the network is faster search apart
  bool forgetsOtherGroups = false;  ///< their GPUs neither relay nor count
  bool countsCardAsHop = false;
  bool dropsNetsWithinHost = false;  ///< unless the GPUs are better off with them
  bool alwaysDropsNetsWithinHost = false;
  bool heedsRailsAndPlanes = false;
  bool takesPortsForPlanes = false;  ///< an adapter's first port is in one plane, its second in another
  std::optional<int> fixedSm{};
  bool joinsHostsByNvlink = false;

  // Graphs and speeds.
  std::vector<SpeedLadders> ladders{};  ///< highest `sm` first
  int mostChannels = 32;
  bool measuresWidestAfterPolicy = false;
  bool needsTwoRingsForTwoIslands = false;
  bool treeMayHaveFewerChannels = false;
  int leastGpusForNvls = kNever;
  Unswitched stopsAtUnswitchedGpu = Unswitched::None;
  std::optional<ModelRules> models{};

  // One attempt.
  Crossing forcedCrossing = Crossing::Any;  ///< by NCCL_CROSS_NIC=1
  bool treesAlternate = false;
  bool alwaysTriesRepeat = false;
  bool listsEntriesInRounds = false;  ///< each GPU's first preferred net, then each one's second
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
  std::vector<ChannelFactor> channelFactors{};
  std::vector<ChannelCeiling> channelCeilings{};
  std::vector<ChannelsFrom> leastChannelsWithNvls{};  ///< highest `sm` first
  int mostSmDoublingTwice = kNever;
  bool treeLimitsRings = false;  ///< that is known; otherwise it is only read to
};

/// Those of the oldest NCCL that is modelled. The release table has what has changed since.
SearchRules ncclSearchRules();
/// Gives GPUs from `sm` 100 their own speeds. Those of the network go on with Hopper's from 42.
void setBlackwellSpeeds(SearchRules& rules, std::vector<double> withinHost, std::vector<double> withNetwork);
SearchRules rcclSearchRules();

}  // namespace topo
