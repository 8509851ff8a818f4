#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "topo/loader/release.hpp"

namespace topo {

/// A graph as a whole job adopts it: the lowest count and speeds of its nodes, and the worst types.
struct AgreedGraph {
  int channels = 0;
  double speedIntra = 0;
  double speedInter = 0;
  PathType typeIntra = PathType::Loc;
  PathType typeInter = PathType::Loc;
  bool isSimpleTree = false;
  double netLatency = 0;
  /// How much of its speed the links carry as they run now. The library does not know of that.
  double sustainedShare = 1;
};

/// All that the library's cost model is told of a job.
struct JobShape {
  std::int64_t ranks = 1;
  std::int64_t nodes = 1;  ///< a node is what searches together: a host, a part of one, or an NVLink domain
  int leastSm = 0;
  int mostSm = 0;
  CpuMake cpu = CpuMake::Unknown;
  AgreedGraph ring{};
  AgreedGraph tree{};
  std::optional<AgreedGraph> nvls{};
  int channels = 0;          ///< that the job runs for its rings and trees
  int channelsWithNvls = 0;  ///< the same, with those that it adds for NVLS
};

/// One way to do an all-reduce.
struct AllReduceWay {
  Algorithm algorithm;
  Protocol protocol;
  double latency;    ///< microseconds
  double believed;   ///< GB/s of algorithm bandwidth, by which the library chooses
  double sustained;  ///< the same on the links as they run, and with the channels that the job has
};

/// An all-reduce of one size, in the terms of nccl-tests.
struct AllReduceTiming {
  std::int64_t bytes;
  Algorithm algorithm;
  Protocol protocol;
  double microseconds;
  double algorithmBandwidth;
  double busBandwidth;
};

/// NCCL's own estimate of an all-reduce, by which it chooses an algorithm and a protocol.
class CostModel {
 public:
  /// The job has at least two ranks. Both must outlive the model.
  CostModel(const JobShape& job, const Release& release);

  /// What is chosen for the largest sizes; null if the settings leave no way.
  const AllReduceWay* fastest() const;
  /// The fastest way of one algorithm; null if it is not allowed.
  const AllReduceWay* fastestOf(Algorithm algorithm) const;
  double busBandwidthOf(double algorithmBandwidth) const;

  /// There must be some way.
  AllReduceTiming timingAt(std::int64_t bytes) const;

 private:
  const AgreedGraph* graphOf(Algorithm algorithm) const;
  void addWays(const std::set<Algorithm>& algorithms, const std::optional<std::set<Protocol>>& protocols);
  bool suitsLl128(const AgreedGraph& graph) const;
  double bandwidthOf(Algorithm algorithm, Protocol protocol, const AgreedGraph& graph) const;
  double ringBandwidth(Protocol protocol, const AgreedGraph& graph) const;
  double treeBandwidth(Protocol protocol, const AgreedGraph& graph) const;
  double nvlsBandwidth(const AgreedGraph& graph) const;
  double llCap() const;
  double latencyOf(Algorithm algorithm, Protocol protocol, const AgreedGraph& graph) const;
  double latencyFactor(const AllReduceWay& way, std::int64_t bytes) const;
  double bandwidthFactor(const AllReduceWay& way, std::int64_t bytes) const;
  bool isRatedByNetwork() const;

  const JobShape& job_;
  const TuningRules& rules_;
  const Settings& settings_;
  const GenerationCaps& caps_;
  const std::size_t column_;  ///< of the caps, for the number of nodes
  const double ringShare_;    ///< of a ring's bandwidth that is the algorithm's
  std::vector<AllReduceWay> ways_;
};

}  // namespace topo
