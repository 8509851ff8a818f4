#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/loader/nic_selection.hpp"
#include "topo/loader/path_type.hpp"
#include "topo/loader/tuning_rules.hpp"
#include "topo/machine/settings.hpp"

namespace topo {

/// What the variables that shape a topology or its paths are set to.
struct Settings {
  std::optional<PathType> p2pLevel{};  ///< by default it depends on the CPU
  bool disablesP2p = false;
  PathType gpuDirectLevel = PathType::P2c;
  std::optional<bool> disablesPxn{};  ///< by default it depends on the release and the job
  bool readsByGpuDirect = true;
  bool disablesNetWithinHost = false;
  bool disablesNvb = false;

  bool disablesRdma = false;
  bool namesSockets = false;  ///< that is by naming the network, and not by NCCL_IB_DISABLE
  std::optional<NicSelection> rdmaPorts{};
  std::optional<NicSelection> socketInterfaces{};
  std::optional<int> gidIndex{};
  bool mergesVirtualFunctions = true;
  bool mergesPorts = true;

  // These shape only the search.
  enum class CrossNic : std::uint8_t { Never, Always, IfFaster };
  /// Which nets are fused: none, the ports of one adapter, or more.
  enum class MergeLevel : std::uint8_t { None, Port, Wider };

  CrossNic crossNic = CrossNic::IfFaster;
  MergeLevel mergeLevel = MergeLevel::Port;
  bool enablesNvls = true;
  bool disablesModels = false;
  bool keepsNetsWithinHost = false;
  bool namesOwnChannels = false;
  bool hasNetPolicy = false;
  bool enablesNvlinkBetweenHosts = true;
  bool disablesRailTrees = false;

  // These shape only what the job makes of the search.
  std::optional<int> mostChannels{};
  std::optional<int> leastChannels{};
  std::optional<int> mostBlocks{};  ///< these two count CUDA's blocks, of which each channel has one
  std::optional<int> leastBlocks{};
  std::optional<std::set<Algorithm>> algorithms{};  ///< that an all-reduce may use
  std::optional<std::set<Protocol>> protocols{};
  bool forbidsPlannedWay = false;   ///< where the cost model is not known: the rings, or their protocol
  bool namesUnknownChoice = false;  ///< among those two, which stops the job
  bool allowsLl128ThroughC2c = true;
  std::optional<int> netOverhead{};  ///< nanoseconds

  /// The lower of the two limits on a job's channels, with its variable.
  struct ChannelCap {
    std::string_view variable;
    int channels;
  };
  std::optional<ChannelCap> channelCap() const;

  /// Whether they leave a job the RDMA port with this name and number.
  bool allowsRdmaPort(std::string_view name, std::optional<std::int64_t> number) const {
    return !disablesRdma && (!rdmaPorts || rdmaPorts->keeps({name, number, std::nullopt}));
  }
};

/// The names of those variables.
std::vector<std::string_view> settingNames();

/// Sets one of them as `release` reads it. Returns a warning if it would ignore the value or read something
/// else.
std::optional<std::string> applySetting(const Setting& setting, Release& release);

/// A file of settings with only those that topo reads, each on its own line still. A line that misses one of
/// them keeps its slip, and nothing else: a site's file may hold tokens.
std::string onlyKnownSettings(std::string_view text);

}  // namespace topo
