#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace topo {

enum class Severity : std::uint8_t { Note, Warning, Error };

/// What a library does with a file.
enum class LoadResult : std::uint8_t { Loads, Misread, Rejected, Crashes };

std::string_view nameOf(Severity severity);
std::string_view nameOf(LoadResult verdict);
constexpr bool isFatal(LoadResult verdict) {
  return verdict >= LoadResult::Rejected;
}

// clang-format off
enum class Rule : std::uint8_t {
  // Grammar
  ByteOrderMark, Encoding, XmlDeclaration, UnsupportedMarkup, Tab, StrayText, WrappedTag, SingleQuotes,
  UnquotedValue, SpaceAroundEquals, MalformedTag, CommentStart, MismatchedTag, Truncated, WrongVersion,
  // Limits
  ValueTooLong, TooManyAttributes, TooManyChildren, TooManyElements, NoHeadroom, TooManyNodes, OlderRelease, HostHashAbsent,
  // Elements and attributes
  NothingToLoad, SecondRoot, UnknownElement, MisplacedElement, UnknownAttribute, AttributeRepeated,
  AttributeMissing, DeviceDropped, GpuFunction, FilledBySomeRanks, IgnoreUnknown,
  // Values
  NumberMisread, NumberImpossible, EntityLiteral, LinkSpeedUnknown, AffinityMisread, BusIdSpelling, BusIdInvalid, ClassMisread,
  CpuUnknown, CpuFamily, GcnUnknown, NewerHardware,
  // Contradictions
  BusIdRepeated, DevRepeated, RankRepeated, NetNameRepeated, NumaIdRepeated, AffinityOverlap, HostHashMixed,
  LinkOneWay, LinkUneven, LinkToSelf, LinkRepeated, LinkTargetUnknown, GpuAndNic, NpuCores, NpuMixed,
  // Performance
  SlowSwitch, LinkNarrow, FlatTree, NarrowUplink, LinkUnstated, NoNumaLocality, MergedFunctions, PortUnused,
  // Against a machine
  BusIdStale, NetStale, DeviceOmitted, NumaMismatch, SwitchMismatch, AffinityMismatch, AttributeOverride,
  DevPinned,
  RankPinned, DeviceLost, NetDoubled, NetDisconnected, NicMisplaced, NeedlessFile,
  // Graph files
  GraphIgnored, GraphPattern, PathTypeUnknown, ChannelCount, ChannelShape, ChannelGpuRepeated, DevReadAsHex,
  GraphGpuUnknown, GraphGpuMissing, GraphNetUnknown, GraphRankStale, HopWorseThanDeclared, LinkOversubscribed,
  // A node's health
  LinkDegraded, NoDriver, PortSlow, PortDown, GpuLinksFewer, SourcesDisagree, AcsRedirect, IommuMode, ConfigInUse,
  ConfigFileMissing, DiffersFromExpected, NoGpu, UnknownAccelerator, SettingIgnored,
  DriverMismatch, GpuLost, NoUsablePort, PortsLost, GpuLinksDown, FabricRegistration, FabricDegraded, BoardIncomplete, UnlikePeers,
  UncorrectedErrors, CountersSaturated, BondDegraded, RdmaBond, NotVisible, PortUnopenable, NotChecked,
  NoP2p, NoGpuDirect, SettingDisables, SelectedAbsent, NoNic, DiffersFromFleet, GpuNeedsRecovery, WornDevice, DeviceFileMissing, NumaBalancing, LockedMemory, NoRoutableGid, AddressRepeated, SettingUnusable,
  // Plans
  PlanAborts, PlanFallback, PlanCapped, PlanModelLost, PlanSplit, PlanNicsIdle, PlanOverloaded,
  // A job's log
  JobLibraryWarning, JobFailed, JobOverSockets, JobWithoutGpuDirect, JobHostsDiffer, JobThroughHostMemory, JobFileNotOpened, JobVersionsDiffer,
  JobSettingsDiffer, JobRanksStalled, JobSingleRanks, JobSlowLink, JobNicFar, JobCollNetFailed, JobPortsUnused, JobChannelsCapped, JobSettingSlows, JobRanksPinned, JobNvlsLost,
  JobBelowPlan, JobBelowModel, JobSlowHost, JobWrongResults,
  // The network between hosts
  NetworkOffRail, NetworkFewUplinks, NetworkSlowLink, NetworkPortAbsent, NetworkOtherGroup, NetworkPortNumber,
  NetworkDomainSplit, NetworkCableMoved, NetworkCableLost, NetworkCableSlowed,
};
// clang-format on

struct RuleInfo {
  Rule rule;
  std::string_view family;
  std::string_view name;  ///< stable: scripts and `--ignore` depend on it
  /// The usual ones; a finding may depart from them.
  Severity severity;
  LoadResult effect;
  std::string_view cause;
  std::string_view cost;
  std::string_view cure;
};

std::span<const RuleInfo> allRules();
const RuleInfo& infoOf(Rule rule);
/// Null if there is none.
const RuleInfo* findRule(std::string_view name);
/// The name of the rule that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> ruleMeantBy(std::string_view word);

/// An unknown name is an Error that suggests a near one.
const RuleInfo& ruleNamed(std::string_view name);

}  // namespace topo
