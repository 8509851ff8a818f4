#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "topo/plan/cost_model.hpp"
#include "topo/plan/graphs.hpp"
#include "topo/plan/subject.hpp"
#include "topo/plan/usage.hpp"

namespace topo {

/// What a release makes of a node, for a job on a number of hosts like it.
struct Plan {
  /// GPUs that search together. Nearly always they are all of the host's.
  struct Group {
    std::vector<NodeId> gpus;
    std::vector<PlannedGraph> graphs;  ///< the ring first
  };

  /// Why the job fails.
  struct Stop {
    enum class Kind : std::uint8_t {
      AbsentRelay,    ///< NVLink joins two GPUs of a group through the device, which is of another
      UnswitchedGpu,  ///< the device has no link to the NVSwitch
      AbsentNet,      ///< a graph has fallen back to net 0, and there is none
      UnfusedPorts,
      MisnumberedMesh,
      UnknownChoice,
      NoWayLeft,
    };

    Kind kind;
    std::optional<NodeId> device{};
  };

  Fabric fabric;  ///< of the hosts that search together, with its ports fused
  int hosts = 1;
  int hostsInDomain = 1;  ///< of those, the most that NVLink joins
  SearchMode mode = SearchMode::Local;
  std::vector<Group> groups{};  ///< that of the lowest rank first
  ModelFit fit{};
  std::optional<Stop> stop{};

  JobShape job{};
  int sharedChannels =
      0;  ///< across hosts RCCL's tree may have fewer than the rings, which is read to hold them back
  int wantedChannels = 0;   ///< that the job would run without a limit on them
  double gpuBandwidth = 0;  ///< the most that a GPU's own links carry

  /// What the library chooses for a large all-reduce, and its bus bandwidth. RCCL is taken to choose the
  /// rings.
  Algorithm algorithm = Algorithm::Ring;
  double allReduce = 0;
  std::optional<double> nvlsBusBandwidth{};  ///< on one node

  std::vector<LinkLoad> loads{};  ///< of the rings, beside what each link has now
  PathType p2pLevel = PathType::Loc;
  std::vector<NetUse> netUses{};
  std::vector<PairUse> pairUses{};
  std::vector<IdlePort> idlePorts{};  ///< only if the network is used
  std::vector<std::string> doubts{};
  std::vector<std::string> assumptions{};  ///< on what the node does not show

  /// A graph that names an absent net stops the job only once it is used.
  bool starts() const { return !stop || stop->kind == Stop::Kind::AbsentNet; }
  bool isCertain() const { return doubts.empty(); }
  /// The rings, as far as the other graphs let the job use them, and the speed of the slowest.
  int rings() const { return job.ring.channels; }
  double speed() const { return job.ring.speedIntra; }
  /// The library's figure for an all-reduce over the rings.
  double busBandwidth() const { return rings() * speed(); }
  /// The same at the pace of the most overloaded link, and over the rings that the job runs.
  double sustainedBusBandwidth() const {
    return std::min(rings(), job.channels) * speed() * job.ring.sustainedShare;
  }
  /// Whether the job has but one GPU, which sends nothing.
  bool isLoneGpu() const { return job.ranks == 1; }
};

/// A subject that lacks what a plan needs is an Error that says what.
Plan planJob(const PlanSubject& subject, int hosts, PlanDepth depth = PlanDepth::Whole);

/// The all-reduce of a subject that differs from that of `planned` only in what its links have trained to.
/// The library does not see that, so its search is not run again.
double allReduceAsTrained(const PlanSubject& subject, const Plan& planned);

/// The figure of a larger job, whose hosts find the same graphs as those of this one across hosts.
double allReduceOnMoreHosts(const Plan& plan, int hosts, const Release& release);

/// An all-reduce of each power of two from 8 B to 8 GiB; none if the job does not start. For a library whose
/// model is not known, it is an Error.
std::vector<AllReduceTiming> timingsBySize(const Plan& plan, const Release& release);

/// Whether the subject has a net that jobs across hosts are meant to use.
bool hasJobNetwork(const PlanSubject& subject);

}  // namespace topo
