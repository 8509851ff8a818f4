#include "topo/plan/cost_model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace topo {
namespace {

constexpr double kLl128Share = 0.92;
constexpr double kBytesPerMicrosecond = 1000;  ///< at 1 GB/s

template <class T>
const T& byProtocol(const std::array<T, 3>& values, Protocol protocol) {
  return values.at(static_cast<std::size_t>(protocol));
}

Latencies latenciesOf(Algorithm algorithm, Protocol protocol, const TuningRules& rules) {
  constexpr std::array<Latencies, 3> kRing{{{6.6, 0.6, 1, 2.7}, {14, 1.9, 2.5, 4}, {8.4, 3.4, 5.7, 14}}};
  const std::array<Latencies, 3> tree{{{6.8, 0.6, 1, 5}, {14, 1.25, 1.9, 8.5}, rules.treeSimple}};
  if (algorithm == Algorithm::Ring) return byProtocol(kRing, protocol);
  if (algorithm == Algorithm::Tree) return byProtocol(tree, protocol);
  return {.base = 0, .nvlink = rules.nvlsStep, .pci = 0, .net = rules.nvlsTreeNetStep};
}

/// Trees fall short of their bandwidth at middling sizes. The rows are the powers of two from 64 B to 256
/// MiB.
constexpr int kFirstCorrectedPower = 6;
constexpr auto kTreeCorrections = std::to_array<std::array<double, 3>>(
    {{1, 1, .9},   {1, 1, .9},   {1, 1, .9},   {1, 1, .9},   {.9, 1, .9},  {.8, .9, .9},
     {.7, .8, .9}, {.7, .8, .8}, {.7, .8, .7}, {.7, .7, .6}, {.6, .6, .6}, {.5, .6, .5},
     {.4, .6, .5}, {.4, .6, .5}, {.5, .6, .5}, {.6, .6, .6}, {.7, .8, .7}, {.8, .9, .8},
     {.9, .9, .7}, {1, .9, .7},  {1, .9, .8},  {1, 1, .9},   {1, 1, .9}});

int floorOfLog2(std::int64_t number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number))) - 1;
}

const GenerationCaps& capsFor(int sm, const TuningRules& rules) {
  return *std::ranges::find_if(rules.generations,
                               [&](const GenerationCaps& each) { return sm >= each.fromSm; });
}

}  // namespace

CostModel::CostModel(const JobShape& job, const Release& release)
    : job_(job),
      rules_(release.tuning),
      settings_(release.settings),
      caps_(capsFor(job.leastSm, rules_)),
      column_(static_cast<std::size_t>(std::min<std::int64_t>(job.nodes, 3) - 1)),
      ringShare_(static_cast<double>(job.ranks) / static_cast<double>(2 * (job.ranks - 1))) {
  using enum Algorithm;
  auto algorithms = settings_.algorithms.value_or(std::set{Tree, Ring, Nvls, NvlsTree});
  algorithms.erase(job.nodes == 1 ? NvlsTree : Nvls);
  if (algorithms.empty() && !rules_.readsListsStrictly) algorithms = {Tree, Ring};
  addWays(algorithms, settings_.protocols);
  if (ways_.empty() && !rules_.readsListsStrictly) addWays({Ring}, settings_.protocols);
}

const AgreedGraph* CostModel::graphOf(Algorithm algorithm) const {
  if (algorithm == Algorithm::Ring) return &job_.ring;
  if (algorithm == Algorithm::Tree) return &job_.tree;
  const int leastHeads = rules_.nvls == TuningRules::Nvls::ByEfficiency ? 2 : 1;
  return job_.nvls && job_.nvls->channels >= leastHeads ? &*job_.nvls : nullptr;
}

void CostModel::addWays(const std::set<Algorithm>& algorithms,
                        const std::optional<std::set<Protocol>>& protocols) {
  using enum Protocol;
  for (const auto algorithm : algorithms) {
    const auto* graph = graphOf(algorithm);
    if (graph == nullptr) continue;
    const bool isNvls = algorithm == Algorithm::Nvls || algorithm == Algorithm::NvlsTree;

    auto running = *graph;
    running.speedInter *= graph->sustainedShare;
    if (!isNvls) {
      running.speedIntra *= graph->sustainedShare;
      running.channels = std::min(graph->channels, job_.channels);
    }
    for (const auto protocol : {Ll, Ll128, Simple}) {
      const bool isAllowed =
          protocols ? protocols->contains(protocol) : protocol != Ll128 || suitsLl128(*graph);
      if (!isAllowed || (isNvls && protocol != Simple)) continue;
      ways_.push_back({.algorithm = algorithm,
                       .protocol = protocol,
                       .latency = latencyOf(algorithm, protocol, *graph),
                       .believed = bandwidthOf(algorithm, protocol, *graph),
                       .sustained = bandwidthOf(algorithm, protocol, running)});
    }
  }
}

bool CostModel::suitsLl128(const AgreedGraph& graph) const {
  using enum TuningRules::Ll128Gpus;
  using enum TuningRules::Ll128Switch;
  const auto barred = settings_.allowsLl128ThroughC2c ? Nothing : rules_.ll128Switch;
  const bool isRelayAllowed = (graph.typeInter == PathType::Pxn && barred != P2cAndPxn) ||
                              (graph.typeInter == PathType::P2c && barred == Nothing);
  const bool suitsPaths = graph.typeIntra <= PathType::Nvb &&
                          (graph.typeInter <= PathType::Pxb || (job_.leastSm >= kHopperSm && isRelayAllowed));
  const bool mayMix = rules_.ll128Gpus == OneSmOrAllFromHopper && job_.leastSm >= kHopperSm;
  const bool isListed =
      rules_.ll128Gpus != OneListedSm || std::ranges::count(rules_.smsWithLl128, job_.leastSm) > 0;
  return suitsPaths && job_.leastSm >= kVoltaSm && isListed && (job_.leastSm == job_.mostSm || mayMix);
}

bool CostModel::isRatedByNetwork() const {
  return rules_.ratesBlackwellByNetwork && job_.leastSm >= kBlackwellSm;
}

double CostModel::bandwidthOf(Algorithm algorithm, Protocol protocol, const AgreedGraph& graph) const {
  if (algorithm == Algorithm::Ring) return ringBandwidth(protocol, graph);
  return algorithm == Algorithm::Tree ? treeBandwidth(protocol, graph) : nvlsBandwidth(graph);
}

double CostModel::llCap() const {
  constexpr GenerationCaps::ByNodes kOnAmd{0, 22.5, 19};
  constexpr GenerationCaps::ByNodes kOnOthers{0, 39, 20.4};
  if (job_.nodes == 1) return caps_.llOnOneNode;
  return (job_.cpu == CpuMake::Amd ? kOnAmd : kOnOthers).at(column_);
}

double CostModel::ringBandwidth(Protocol protocol, const AgreedGraph& graph) const {
  constexpr double kShareForLoneGpus = 0.7;
  const bool goesByNetwork = job_.nodes > (isRatedByNetwork() ? 1 : 2);
  double speed = goesByNetwork ? graph.speedInter : graph.speedIntra;
  if (protocol == Protocol::Ll)
    return ringShare_ * std::min(rules_.ringLlShare * graph.channels * speed, llCap());
  if (protocol == Protocol::Ll128) {
    const bool isSlowed = rules_.slowsRingLl128OfLoneGpus && job_.ranks < 2 * job_.nodes;
    speed = std::min((isSlowed ? kShareForLoneGpus : kLl128Share) * speed, caps_.ring128.at(column_));
  }
  return ringShare_ * graph.channels * speed;
}

double CostModel::treeBandwidth(Protocol protocol, const AgreedGraph& graph) const {
  constexpr double kLlSlowdown = 3.8;
  double speed = job_.nodes > 2 ? graph.speedInter : graph.speedIntra;
  if (isRatedByNetwork()) speed = std::min(graph.speedIntra, graph.speedInter);
  speed = std::min(kLl128Share * speed, caps_.tree.at(column_));
  const double share = graph.isSimpleTree ? 0.425 : 0.5;
  if (protocol == Protocol::Ll) return share * std::min(graph.channels * speed / kLlSlowdown, llCap());
  if (protocol == Protocol::Ll128)
    speed = std::min((job_.nodes == 1 ? 7.0 / 9 : 15.0 / 16) * speed, caps_.tree128.at(column_));
  return share * graph.channels * speed;
}

double CostModel::nvlsBandwidth(const AgreedGraph& graph) const {
  const double heads = graph.channels;
  if (rules_.nvls == TuningRules::Nvls::FiveSixthsOfHeads)
    return 5.0 / 6 * heads * std::min(graph.speedIntra, graph.speedInter / (job_.nodes > 2 ? 2 : 1));
  double speed = std::min(2 * caps_.nvlsEfficiency * graph.speedIntra * (heads - 1) / heads,
                          graph.speedInter * (job_.nodes == 2 ? 2 : 1));
  if (job_.nodes > 1) speed = std::min(speed, caps_.nvlsTree.at(column_));
  return ringShare_ * heads * speed;
}

double CostModel::latencyOf(Algorithm algorithm, Protocol protocol, const AgreedGraph& graph) const {
  constexpr double kPowerTreeStep = 5.7;
  constexpr double kNanoseconds = 1000;
  const bool isSimple = protocol == Protocol::Simple;
  auto figures = latenciesOf(algorithm, protocol, rules_);
  if (algorithm == Algorithm::Tree && isSimple && job_.cpu == CpuMake::Power && rules_.slowsTreeOnPower)
    figures.pci = kPowerTreeStep;
  if (algorithm == Algorithm::Ring && job_.ranks == job_.nodes && !rules_.ringCrossesNetworkOnceMore)
    figures.net = latenciesOf(Algorithm::Tree, protocol, rules_).net;

  double inner = graph.typeIntra == PathType::Nvl ? figures.nvlink : figures.pci;
  const double outer = figures.net + graph.netLatency * (isSimple ? 2 : 1);
  const double levels = floorOfLog2(job_.nodes);
  if (algorithm == Algorithm::Nvls || algorithm == Algorithm::NvlsTree) return inner + 2 * levels * outer;
  if (algorithm == Algorithm::Tree) {
    const auto ranksOfNode = job_.ranks / job_.nodes;
    return figures.base + 2 * static_cast<double>(ranksOfNode - 1) * inner + 2 * levels * outer;
  }

  std::int64_t crossings = 0;
  if (job_.nodes > 1) {
    crossings = 2 * (rules_.ringCrossesNetworkOnceMore ? job_.nodes : job_.nodes - 1);
    const double usual = job_.cpu == CpuMake::Amd ? 2 : 1;
    const double overhead = settings_.netOverhead ? *settings_.netOverhead / kNanoseconds : usual;
    inner = std::max(inner, overhead * (isSimple ? 3 : 1));
  }
  return figures.base + static_cast<double>(2 * (job_.ranks - 1) - crossings) * inner +
         static_cast<double>(crossings) * outer;
}

/// Simple rings take longer to start once every channel has work.
double CostModel::latencyFactor(const AllReduceWay& way, std::int64_t bytes) const {
  constexpr double kLeastChunk = 64;
  constexpr double kLargeChunk = 256 * 1024;
  const double chunk = static_cast<double>(bytes) / job_.channelsWithNvls / static_cast<double>(job_.ranks);
  if (way.algorithm != Algorithm::Ring || way.protocol != Protocol::Simple || chunk < kLeastChunk) return 1;
  if (job_.nodes > 1) return job_.leastSm < kAmpereSm ? 1.9 : 1.4;
  if (!isRatedByNetwork() || job_.ring.typeIntra != PathType::Nvl) return 1;
  const double growth = std::clamp(chunk / kLargeChunk - 1, 0.0, 1.0);
  return 1 + (0.4 - 0.1 / std::pow(16, job_.ranks - 2)) * (1 - growth / 4);
}

double CostModel::bandwidthFactor(const AllReduceWay& way, std::int64_t bytes) const {
  const bool isOnX86 = job_.cpu != CpuMake::Arm && job_.cpu != CpuMake::Power;
  const bool isCorrectedNvlsTree = way.algorithm == Algorithm::NvlsTree && rules_.correctsNvlsTree &&
                                   job_.leastSm >= kBlackwellSm && isOnX86;
  if (way.algorithm != Algorithm::Tree && !isCorrectedNvlsTree) return 1;
  auto row = static_cast<std::size_t>(floorOfLog2(bytes) - kFirstCorrectedPower);
  // NVLSTree keeps the last factor for one more power.
  if (isCorrectedNvlsTree && row == kTreeCorrections.size()) --row;
  return row < kTreeCorrections.size() ? byProtocol(kTreeCorrections[row], way.protocol) : 1;
}

AllReduceTiming CostModel::timingAt(std::int64_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const auto timeOf = [&](const AllReduceWay& way, double bandwidth) {
    return latencyFactor(way, bytes) * way.latency +
           size / (kBytesPerMicrosecond * bandwidthFactor(way, bytes) * bandwidth);
  };
  const auto& chosen = *std::ranges::min_element(
      ways_, {}, [&](const AllReduceWay& way) { return timeOf(way, way.believed); });
  const double time = timeOf(chosen, chosen.sustained);
  const double bandwidth = size / (kBytesPerMicrosecond * time);
  return {bytes, chosen.algorithm, chosen.protocol, time, bandwidth, busBandwidthOf(bandwidth)};
}

double CostModel::busBandwidthOf(double algorithmBandwidth) const {
  constexpr double kPrecision = 1000;
  return std::round(algorithmBandwidth / ringShare_ * kPrecision) / kPrecision;
}

const AllReduceWay* CostModel::fastest() const {
  constexpr std::int64_t kVastSize = std::int64_t{1} << 50U;
  if (ways_.empty()) return nullptr;
  const auto chosen = timingAt(kVastSize);
  return &*std::ranges::find_if(ways_, [&](const AllReduceWay& way) {
    return way.algorithm == chosen.algorithm && way.protocol == chosen.protocol;
  });
}

const AllReduceWay* CostModel::fastestOf(Algorithm algorithm) const {
  const AllReduceWay* best = nullptr;
  for (const auto& way : ways_) {
    if (way.algorithm == algorithm && (best == nullptr || way.believed > best->believed)) best = &way;
  }
  return best;
}

}  // namespace topo
