#pragma once

#include <optional>
#include <string>
#include <vector>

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

  Fabric fabric;  ///< the subject's, with its ports fused
  int hosts = 1;
  SearchMode mode = SearchMode::Local;
  std::vector<Group> groups{};  ///< that of the lowest rank first
  ModelFit fit{};
  std::optional<NodeId> absentRelay{};  ///< with one, the job does not start

  int channels = 0;  ///< of the rings, as far as the other graphs let the job use them
  int sharedChannels =
      0;             ///< across hosts RCCL's tree may have fewer, which is read to hold the rings back too
  double speed = 0;  ///< of the slowest ring
  int jobChannels = 0;
  std::optional<double> nvlsBusBandwidth{};
  double gpuBandwidth = 0;  ///< the most that a GPU's own links carry

  std::vector<LinkLoad> loads{};  ///< of the rings, beside what each link has now
  PathType p2pLevel = PathType::Loc;
  std::vector<NetUse> netUses{};
  std::vector<PairUse> pairUses{};
  std::vector<IdlePort> idlePorts{};  ///< only if the network is used
  std::vector<std::string> doubts{};

  bool isCertain() const { return doubts.empty(); }
  /// The library's figure for an all-reduce over the rings.
  double busBandwidth() const { return channels * speed; }
  /// The same at the pace of the most overloaded link, if there is one.
  double sustainedBusBandwidth() const;
  /// What an all-reduce is expected to get: the faster of NVLS and the sustained rings.
  double allReduce() const;
  /// Whether the job has but one GPU, which sends nothing.
  bool isLoneGpu() const { return mode == SearchMode::Local && groups.front().gpus.size() == 1; }
};

/// A subject that lacks what a plan needs is an Error that says what.
Plan planJob(const PlanSubject& subject, int hosts, PlanDepth depth = PlanDepth::Whole);

/// Whether the subject has a net that jobs across hosts are meant to use.
bool hasJobNetwork(const PlanSubject& subject);

}  // namespace topo
