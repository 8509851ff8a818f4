#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "topo/xml/outline.hpp"

namespace topo {

enum class Library : std::uint8_t { Nccl, Rccl, Sccl };

struct Version {
  int majorNumber = 0;
  int minorNumber = 0;
  int patch = 0;

  friend std::strong_ordering operator<=>(const Version&, const Version&) = default;
};

/// A rate in GB/s that holds from a number upward: of `sm` for NVLink, of the model for Intel's CPUs.
struct RateFrom {
  int from;
  double rate;
};

/// A rate in GB/s for the GPUs whose `gcn` starts with a prefix.
struct RateForPrefix {
  std::string_view prefix;
  double rate;
};

/// A `link_speed` prefix that the library knows.
struct SpeedSpelling {
  std::string_view prefix;
  int generation;
};

/// Which path a node keeps when it is offered another.
enum class PathChoice : std::uint8_t { FewestHops, BestType };

/// Everything in which libraries and their releases differ. No other code asks which library it models.
struct Release {
  Library library = Library::Nccl;
  std::string name;   ///< `nccl-2.30.7`
  std::string title;  ///< `NCCL 2.30.7`

  // The grammar and its limits.
  int fileVersion = 1;
  bool singleQuotes = false;
  std::size_t longestValue = 255;
  bool checksValueLength = false;  ///< otherwise a longer value overruns memory
  std::size_t attributeSlots = 16;
  std::size_t mostChildren = 32;
  bool checksChildren = false;
  std::size_t mostElements = 1023;
  std::size_t mostGraphElements = 1023;
  bool crashesOnUnknownGpuChild = false;

  // The dialect.
  std::uint32_t gpuVendor = 0;
  Tag gpuLink = Tag::Nvlink;
  std::string_view gpuLinkTitle;  ///< `NVLink`
  std::string_view gpuPathName;   ///< `NVL`
  bool readsGcn = false;
  bool gcnIsNumber = false;
  bool smIsComputeUnits = false;
  bool readsC2c = false;
  bool readsPciLink = false;
  bool readsHostHash = false;
  bool readsNetFlags = false;
  bool acceleratorClassIsGpu = false;  ///< class 0x120000

  // Building the system.
  std::vector<SpeedSpelling> linkSpeeds;
  std::vector<RateFrom> nvlinkRates;     ///< highest first
  std::vector<RateForPrefix> xgmiRates;  ///< the last prefix is empty
  std::vector<RateFrom> intelRates;      ///< highest first
  bool flattensGen5Broadcom = false;
  bool needsCpu = false;
  bool gpuChildOverridesClass = false;
  bool linksGpusOfLaterHosts = true;
  bool reservesGpuFunctionBits = false;
  bool mergesNicFunctions = true;
  std::optional<std::size_t> mostNodesOfAKind;
  std::optional<std::size_t> mostLinksOfANode;
  bool isolatesUnknownNumaNode = false;  ///< `numaid` -1 is taken for another host
  bool crashesOnGpuWithNic = false;

  // Paths and policy.
  PathChoice pathChoice = PathChoice::FewestHops;
  bool gpusRelay = false;
  bool hasC2cPath = false;
  bool hasP2cPath = false;
  bool usesPxn = false;
  bool p2pCrossesCpus = false;  ///< on AMD and POWER CPUs, however many GPUs there are
  bool tunesForAmdCpus = false;

  // Detection and the merge with it.
  bool addsMissingGpuLinks = false;  ///< otherwise only a GPU that lists none has its links detected
  bool detectsPerRank =
      false;  ///< each rank fills in only its own GPU's branch, and the trees are then fused
  bool overwritesHostHash = false;
  bool trimsNets = false;
  bool devFollowsBusOrder = false;
  bool widthNeedsPort = false;  ///< a port without `max_link_width` makes the width 0
  int nodeOfUnplacedDevices = -1;

  /// `nccl` for /etc/nccl.conf and ~/.nccl.conf.
  std::string_view configName = "nccl";

  // Graph files.
  bool graphDevIsHex = false;
  bool graphRankOverridesDev = false;

  /// Whether the release has such an element at all.
  bool reads(Tag tag) const;
};

/// Reads `nccl`, `rccl-2.20` and so on. A bare name is the newest known release, and a version without a
/// patch number the last of its series. Anything else is an Error.
Release releaseNamed(std::string_view name);
const Release& newestRelease(Library library);
/// The newest release of the library that a root element's `version` stands for.
const Release& releaseOfFile(std::string_view version);
/// The last releases whose grammar or limits were narrower than their successors', newest first.
const std::vector<Release>& olderReleases(Library library);

}  // namespace topo
