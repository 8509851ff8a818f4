#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/job/known_warnings.hpp"
#include "topo/job/log_line.hpp"
#include "topo/job/log_tree.hpp"
#include "topo/job/test_runs.hpp"
#include "topo/loader/release.hpp"
#include "topo/plan/cost_model.hpp"
#include "topo/plan/graphs.hpp"

namespace topo {

/// A host's warnings of one kind.
struct LoggedWarning {
  Sightings lines{};
  std::string message{};  ///< of the first
  LogLine::Level level = LogLine::Level::Warning;
  const KnownWarning* known = nullptr;
  bool hasReturnedError = false;  ///< the call did, after one of them
  bool hasEndedRank = false;  ///< and its process got no further, or the program has quoted it as it failed
  std::map<std::string, std::string>
      peers{};  ///< the addresses or names that they complain of, each with the port that failed to reach it

  std::set<int> ranks{};  ///< that the program quotes it for, where no host is named

  void merge(LoggedWarning other);
};

/// A failure that the program or its launcher tells of.
struct ProgramFailure {
  enum class Kind : std::uint8_t {
    Crash,  ///< of a process or its host, for a reason of its own
    LibraryError,
    Timeout,
    Exit,  ///< a bad end that another's failure may have caused
  };

  Kind kind;
  Evidence evidence{};
  std::optional<int> rank{};
  std::string host{};         ///< if the line names it
  std::string what{};         ///< the error, the collective that was waited for, or how a process ended
  bool blamesOthers = false;  ///< it says that a peer was lost or waited for, so its own host is no suspect
};

/// What a host's search has found for its rings.
struct RingResult {
  int channels = 0;
  double speedIntra = 0;
  double speedInter = 0;
  bool passesCpuToNics = false;

  double bandwidth() const { return channels * speedInter; }
  friend auto operator<=>(const RingResult&, const RingResult&) = default;
};

/// What the ranks of one host have logged of one communicator.
struct CommunicatorLog {
  std::optional<std::string> id{};  ///< older releases and splits have none
  std::optional<int> ranks{};
  std::optional<int> hosts{};
  std::optional<int> channels{};
  std::set<int> ownRanks{};
  std::set<int> localRanks{};  ///< the same, within the host or its NVLink domain
  std::set<std::uint32_t> processes{};
  bool isComplete = false;        ///< some rank has finished setting it up
  const LogTree* tree = nullptr;  ///< the largest that any of them printed whole
  Evidence treeEvidence{};
  std::vector<std::size_t> treeLines{};  ///< by entry
  std::map<RingResult, Evidence> rings{};
  std::map<GraphKind, AgreedGraph> graphs{};  ///< the first of each kind
};

/// The devices that a network has offered, in the library's order.
struct DeviceList {
  std::vector<std::string> names{};
  std::set<std::uint32_t> processes{};
  bool variesByProcess = false;
  std::size_t roceCount = 0;  ///< of the ports in the first list
  Evidence evidence{};
};

struct Connections {
  Sightings p2p{};
  Sightings sharedMemory{};
  Sightings sockets{};
  // Over any other network.
  Sightings directReceives{};
  Sightings directSends{};
  Sightings stagedReceives{};  ///< without GPUDirect
  Sightings stagedSends{};
  Sightings unread{};       ///< lines of connections that are damaged, or in a form that is not known
  std::set<int> devices{};  ///< by the library's number

  std::size_t direct() const { return directReceives.count + directSends.count; }
  std::size_t staged() const { return stagedReceives.count + stagedSends.count; }
  std::size_t overNetwork() const { return sockets.count + direct() + staged(); }
};

/// Messages that give the cause of a finding, or are one.
enum class Sign : std::uint8_t {
  NoRdmaDevice,
  NoVerbsLibrary,
  NoPlugin,
  PluginOverTcp,
  GpuDirectUnsupported,
  FileNotOpened,
  FileLoaded,
  VersionMismatch,
  CollNetFailed,
  SharpFailed,
  P2pUnsupported,
  BuiltInModel,
  NvlsAvailable,
  NvlsUnavailable,
  NvlsGivenUp,
  OneCore,
  OtherSocket,
  SingleRank
};

struct HostLog {
  std::string name;
  std::size_t lines = 0;
  std::vector<std::uint32_t> processes{};  ///< ascending; every line looks its own up
  std::map<std::string, Evidence> versions{};
  std::map<std::string, std::map<std::string, Evidence>> settings{};  ///< by name, and then by value
  std::map<std::string, Evidence> networks{};
  DeviceList rdmaDevices{};
  DeviceList socketDevices{};
  std::map<int, std::string> virtualDevices{};
  std::set<BusId> gpus{};
  std::optional<std::string> nvlinkDomain{};
  bool usesNvlinkToOthers = false;  ///< the library then counts the hosts of its domain as one
  Connections connections{};
  std::map<Sign, Sightings> signs{};
  std::map<std::string, LoggedWarning> warnings{};  ///< by their text without its numbers
  bool hasInfoLines = false;
  bool isNameSure = false;  ///< a warning, which starts a new line, has it at the very start
  std::set<std::string> addresses{};
  /// The first of its largest communicators, which is usually the whole job's. Of several that its processes
  /// make side by side, it is the one with the lowest id, so that all hosts take the same.
  CommunicatorLog largest{};
  std::set<std::string> communicatorIds{};  ///< of all that have several ranks
  std::set<RingResult> rings{};             ///< of all of them
  std::set<std::uint32_t> singleRankProcesses{};
  std::map<int, Evidence> unfinishedRanks{};
  bool hasLostOutput = false;  ///< a rank has no last line of a start that others have finished
  std::map<BusId, std::pair<std::uint32_t, std::string>>
      firstUseOfGpu{};          ///< by a process, for the communicator of that id
  bool hasSeveralRuns = false;  ///< another process has later used one of those for another

  /// Null if the log does not show it.
  const Evidence* signOf(Sign sign) const;
  /// The value of a variable, if its processes agree on one.
  std::optional<std::string> settingOf(const std::string& variable) const;
  /// Those of the network in use.
  const DeviceList& devices() const;
  /// By the library's number, with fused ports as `mlx5_0+mlx5_1`.
  std::map<int, std::string> deviceNames() const;
  bool usesOnlySockets() const { return networks.size() == 1 && networks.contains("Socket"); }
  /// The slowest rings of its largest communicator; null if there are none.
  const std::pair<const RingResult, Evidence>* slowestRing() const;
  /// Whether the log shows that its largest communicator has ranks elsewhere.
  bool spansHosts() const;
  /// Whether it shows that there are none.
  bool isAlone() const {
    return (largest.hosts == 1 && !usesNvlinkToOthers) ||
           (largest.ranks && largest.ranks <= std::ssize(largest.ownRanks));
  }
};

/// All that is kept of a job's log. Its size depends on the hosts and ranks, not on the log's length.
struct JobLog {
  JobLog() = default;
  JobLog(JobLog&&) = default;
  JobLog& operator=(JobLog&&) = default;

  std::vector<HostLog> hosts{};                ///< by name
  std::map<std::string, Evidence> versions{};  ///< with those that no host's name stands before
  HostLog unknownHost{};                       ///< has the warnings that name none
  std::vector<ProgramFailure> failures{};
  std::vector<TestRun> runs{};
  Sightings linesWithoutSender{};
  std::size_t damagedTrees = 0;
  bool isRccl = false;
  bool dropsLines = false;    ///< the launcher has folded similar lines into one
  bool showsEnd = false;      ///< the job has been stopped, or has failed
  std::set<LogTree> trees{};  ///< the hosts point into it

  /// Nothing if the version is none that a release could have.
  std::optional<Release> releaseOf(const std::string& version) const;

  const CommunicatorLog& largestCommunicator() const;
  /// These give null if the log does not show it.
  const HostLog* hostNamed(std::string_view name) const;
  const HostLog* hostOfRank(int rank) const;
  /// The hardware in a host's tree, which it must have.
  Inventory inventoryOfTree(const HostLog& host) const;
};

/// The ports of devices that may be fused, as `mlx5_0+mlx5_1` is.
std::vector<std::string> portNamesIn(const std::vector<std::string>& devices);

}  // namespace topo
