#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "topo/loader/policy_rules.hpp"
#include "topo/loader/search_rules.hpp"
#include "topo/loader/settings.hpp"
#include "topo/loader/tuning_rules.hpp"
#include "topo/machine/sysfs/peer_memory.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

struct Version {
  int majorNumber = 0;
  int minorNumber = 0;
  int patch = 0;

  friend std::strong_ordering operator<=>(const Version&, const Version&) = default;
};

/// A rate in GB/s that holds from an `sm` upward.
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

enum class CpuMake : std::uint8_t { Intel, Amd, Zhaoxin, Arm, Power, UnknownX86, Unknown };

/// The prefixes of `arch` and `vendor` by which the library knows a make.
struct CpuSpelling {
  std::string_view arch;
  std::string_view vendor;
  CpuMake make;
};

/// The CPUs of a make; of one family and a range of its models, if a family is given.
struct CpuKind {
  CpuMake make;
  std::optional<int> family{};
  int firstModel = INT32_MIN;
  int lastModel = INT32_MAX;
};

/// GB/s from such a CPU to the others.
struct CpuRate {
  CpuKind kind;
  double rate;
};

/// What the libraries build for a `class` or link to for a `tclass`.
enum class ClassRole : std::uint8_t { Gpu, Nic, GpuSwitch, Cpu, Switch };

struct ClassSpelling {
  std::string_view prefix;
  ClassRole role;
};

/// The bandwidth of what never limits a path.
inline constexpr double kLocalBandwidth = 5000;

/// Which path a node keeps when it is offered another.
enum class PathChoice : std::uint8_t { FewestHops, BestType };

/// How well a release is known.
enum class Standing : std::uint8_t {
  Run,        ///< topo has been compared with its own answers
  Inferred,   ///< from its source, or from the releases around it
  PastKnown,  ///< it is taken to be like the last that is known
};

/// Why a release is the one in use.
struct ReleaseOrigin {
  enum class Kind : std::uint8_t { Default, Installed, Variable, Config, Option };

  Kind kind = Kind::Default;
  std::string place{};  ///< the library's file, or the line of a file of options
};

/// Everything in which libraries and their releases differ. No other code asks which library it models.
struct Release {
  std::string_view library;  ///< `nccl`
  std::string name;          ///< `nccl-2.30.7`
  std::string title;         ///< `NCCL 2.30.7`
  Standing standing = Standing::Inferred;
  ReleaseOrigin origin;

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
  std::string_view gpuPathName;  ///< `NVL`
  bool readsGcn = false;
  bool gcnIsNumber = false;
  std::vector<std::string_view> gcnNumbers;  ///< that it takes for the name of an architecture
  bool smIsComputeUnits = false;
  bool numbersFamiliesAsLinux = false;  ///< 25 for Zen 4, not 175
  bool readsC2c = false;
  bool readsPciLink = false;
  bool readsHostHash = false;
  bool readsNetFlags = false;
  std::vector<ClassSpelling> classes;     ///< any other class is a switch
  std::vector<CpuSpelling> cpuSpellings;  ///< the first that fits counts

  // Building the system.
  std::vector<SpeedSpelling> linkSpeeds;
  std::vector<RateFrom> nvlinkRates;     ///< highest first
  std::vector<RateForPrefix> xgmiRates;  ///< the last prefix is empty
  std::vector<CpuRate> cpuRates;         ///< the first that fits counts
  std::vector<CpuKind> romeClass;        ///< the CPUs for which RCCL has rules of their own
  int assumedGeneration = 3;             ///< for a `link_speed` that it does not know
  int assumedLanes = 16;                 ///< for a `link_width` of 0
  int assumedMegabits = 10000;           ///< for a net without a speed
  std::string_view unbuiltGpuMessage;    ///< what it says of links whose GPU it has not built
  int newestFlattenedSwitch = 4;  ///< the generation up to which it joins the levels of a Broadcom switch
  bool needsCpu = false;
  bool gpuChildOverridesClass = false;
  bool linksGpusOfLaterHosts = true;
  bool reservesGpuFunctionBits = false;
  bool buildsGpuUnderDeviceClasses = false;  ///< under any class that it does not take for a switch
  int mostGpuPartition = INT32_MAX;          ///< the highest `mlopart`
  bool mergesNicFunctions = true;
  std::optional<std::size_t> mostNodesOfAKind;
  std::optional<std::size_t> mostLinksOfANode;
  bool isolatesUnknownNumaNode = false;  ///< `numaid` -1 is taken for another host
  bool crashesOnGpuWithNic = false;
  bool crashesOnCpuLinkBelowSwitch = false;
  /// Which child of a switch, if its link is as wide as the switch's own, sends the search for a C2C link's
  /// CPU round in circles.
  enum class C2cTrap : std::uint8_t { None, Switch, AnyChild };
  C2cTrap c2cTrap = C2cTrap::None;
  bool readsEveryGpuOfPci = false;  ///< where the ranks' trees have left several
  bool needsAmdFamily = false;
  bool needsAmdModel = false;

  // Paths and policy.
  PathChoice pathChoice = PathChoice::FewestHops;
  bool gpusRelay = false;
  bool hasC2cPath = false;
  bool hasP2cPath = false;
  bool dropsSlowerPorts = false;  ///< of an adapter that has a faster one
  double intelSurcharge = 1.2;    ///< on the PCI links of a path from a GPU across an Intel CPU

  PolicyRules policy;
  SearchRules search;
  TuningRules tuning;

  // Detection and the merge with it.
  bool addsMissingGpuLinks = false;  ///< otherwise only a GPU that lists none has its links detected
  bool fillsAboveNamedNets = false;
  bool classifiesListedLinks = true;  ///< it looks up a `tclass` that the file leaves out
  bool detectsPerRank =
      false;  ///< each rank fills in only its own GPU's branch, and the trees are then fused
  bool overwritesHostHash = false;
  bool hashesListedCpus = true;  ///< otherwise only those that it adds, or that have a hash
  bool trimsNets = false;
  bool trimsGpus = true;              ///< otherwise a `gpu` stays whenever its `pci` does
  bool writesEmptyAffinity = false;   ///< for a NUMA node without a mask
  bool joinsPortsByName = false;      ///< its plugin makes `mlx5_0+mlx5_1` of an adapter's two ports
  bool zeroesNicAddress = true;       ///< its plugin looks for a NIC at the first function on its bus
  bool seesPeerMemoryModule = false;  ///< by its entry in /sys/module
  bool usesDataDirect = false;
  int leastSmWithLinks = 0;
  bool devFollowsBusOrder = false;
  bool widthNeedsPort = false;  ///< a port without `max_link_width` makes the width 0
  int nodeOfUnplacedDevices = -1;

  SettingsFiles settingsFiles;
  Settings settings;  ///< its defaults, until some are applied
  std::string_view defaultTopologyPath = "/var/run/nvidia-topologyd/virtualTopology.xml";

  // Graph files.
  int mostChannels = 64;
  bool graphDevIsHex = false;
  bool graphRankOverridesDev = false;

  /// Whether the release has such an element at all.
  bool reads(Tag tag) const;
  bool sees(PeerMemory shown) const {
    return shown == PeerMemory::AsClient || (shown == PeerMemory::AsModule && seesPeerMemoryModule);
  }
};

/// Reads `nccl`, `rccl-2.20`, `rocm-7.0` and so on. A bare name is the newest release that has been run, and
/// a version without a patch number the last of its series. Anything else is an Error.
Release releaseNamed(std::string_view name);

/// The newest release of each library that has been run, NCCL's first. Nothing is known of later ones.
const std::vector<Release>& newestReleases();
const Release& newestRelease(std::string_view library);

/// The newest release of the first library that drives a vendor's GPUs; null if none does.
const Release* releaseForGpusOf(std::uint32_t vendor);

/// The newest release of the library that a root element's `version` stands for.
const Release& releaseOfFile(std::string_view version);

/// A release that rejects or misreads some file that its successor loads.
struct StricterRelease {
  Release release;
  bool isInUse;  ///< jobs still run it
};
/// Newest first.
const std::vector<StricterRelease>& stricterReleases(std::string_view library);

/// The `familyid` that a release writes for a family that Linux numbers so.
int familyIdFor(const Release& release, int linuxFamily);

}  // namespace topo
