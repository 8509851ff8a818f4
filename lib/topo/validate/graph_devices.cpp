#include <algorithm>
#include <map>
#include <set>
#include "topo/base/text.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/fabric/fusion.hpp"
#include "topo/validate/graph_checks.hpp"

namespace topo {
namespace {

/// Finds a graph's devices in a topology, as the import does.
class GraphResolver {
 public:
  GraphResolver(const PathMatrix& matrix, Findings& findings) : matrix_(matrix), findings_(findings) {
    for (const auto& gpu : matrix.accelerators()) {
      const auto& node = matrix.node(gpu);
      if (node.kind != NodeKind::Gpu) continue;
      gpus_.emplace(Id{node.host, node.asGpu().dev.value_or(*gpu.device->number)}, &gpu);
      if (node.asGpu().rank) ranks_.emplace(*node.asGpu().rank, &gpu);
    }
    for (const auto& net : matrix.nets()) {
      const auto dev = matrix.node(net).asNet().dev;
      if (dev) nets_.emplace(Id{matrix.node(net).host, *dev}, &net);
      netsAreNumbered_ = netsAreNumbered_ && dev;
    }
  }

  std::optional<std::vector<NodeId>> resolve(const Graph& graph, Channel& channel, std::size_t number) {
    std::vector<NodeId> nodes;
    std::vector<const ChannelEntry*> unknown;
    const bool isOfOtherJob = std::ranges::all_of(channel.stops, [&](const ChannelEntry& stop) {
      return !stop.isGpu() || (stop.rank && !ranks_.contains(*stop.rank));
    });
    for (auto& stop : channel.stops) {
      if (!stop.element->has(Key::Dev)) return std::nullopt;
      const auto* found = stop.isGpu() ? findGpu(stop, isOfOtherJob) : findNet(stop);
      if (found != nullptr) nodes.push_back(found->node);
      if (found != nullptr && !stop.isGpu()) stop.label = found->label;
      if (found == nullptr && stop.isGpu()) unknown.push_back(&stop);
    }
    if (!unknown.empty()) reportUnknownGpus(channel, number, unknown);
    const bool complete =
        !graph.listsEveryGpu() || (unknown.empty() && checkEveryGpuListed(channel, number, nodes));
    return complete && nodes.size() == channel.stops.size() ? std::optional(nodes) : std::nullopt;
  }

 private:
  using Id = std::pair<std::uint32_t, std::uint64_t>;

  const PathMatrix::Endpoint* findGpu(const ChannelEntry& stop, bool isOfOtherJob) {
    const auto found = gpus_.find({stop.host, stop.dev});
    const auto* byDev = found == gpus_.end() ? nullptr : found->second;
    if (!stop.rank || ranks_.empty()) return byDev;
    const auto ranked = ranks_.find(*stop.rank);
    if (ranked == ranks_.end()) {
      // Ranks belong to a job, so this is right only in another than the topology's.
      findings_
          .add(Rule::GraphRankStale, stop.element->spanOf(Key::Rank),
               "the topology has no rank {}; {} goes by the rank, unchecked", *stop.rank,
               matrix_.paths().release().title)
          .as(isOfOtherJob ? Severity::Warning : Severity::Error,
              isOfOtherJob ? LoadResult::Loads : LoadResult::Misread)
          .advise("remove rank, so that dev counts")
          .onceFor(isOfOtherJob ? "other job" : std::to_string(*stop.rank));
      return byDev;
    }
    if (ranked->second == byDev) return byDev;
    findings_.add(Rule::GraphRankStale, stop.element->spanOf(Key::Rank),
                  "rank {} is {}, not {}; {} goes by the rank", *stop.rank, ranked->second->label, stop.label,
                  matrix_.paths().release().title);
    return ranked->second;
  }

  const PathMatrix::Endpoint* findNet(const ChannelEntry& stop) {
    if (const auto found = nets_.find({stop.host, stop.dev}); found != nets_.end()) return found->second;
    if (!netsAreNumbered_) return nullptr;
    findings_
        .add(Rule::GraphNetUnknown, stop.element->spanOf(Key::Dev), "the topology has no net with dev {}",
             stop.dev)
        .note("the import does not check nets, so the job fails later")
        .onceFor(stop.label);
    return nullptr;
  }

  void reportUnknownGpus(const Channel& channel, std::size_t number,
                         const std::vector<const ChannelEntry*>& unknown) {
    std::vector<std::string> devs;
    for (const auto* stop : unknown) {
      if (reportedGpus_.emplace(stop->host, stop->dev).second) devs.push_back(std::to_string(stop->dev));
    }
    if (devs.empty()) return;
    auto& finding =
        findings_.add(Rule::GraphGpuUnknown, unknown.front()->element->spanOf(Key::Dev),
                      "channel {} lists {} and the topology has {}: dev{} {} missing", number,
                      counted(channel.gpuCount(), "GPU"), gpus_.size(), devs.size() > 1 ? "s" : "",
                      listed(devs, 8) + (devs.size() > 1 ? " are" : " is"));
    const auto unranked =
        std::find_if(unknown.begin(), unknown.end(), [](const auto* stop) { return !stop->rank; });
    if (unranked != unknown.end()) {
      finding.quote("XML Import Channel : dev {} not found.", (*unranked)->dev);
    } else {
      finding.as(Severity::Error, LoadResult::Misread)
          .note("the import takes their ranks unchecked, and the job fails later");
    }
  }

  bool checkEveryGpuListed(const Channel& channel, std::size_t number, const std::vector<NodeId>& nodes) {
    const std::set<NodeId> present(nodes.begin(), nodes.end());
    std::vector<std::string> missing;
    for (const auto& [id, gpu] : gpus_) {
      if (!present.contains(gpu->node)) missing.push_back(gpu->label);
    }
    if (missing.empty()) return true;
    const auto* lastEntry = channel.stops.empty() ? channel.element : channel.stops.back().element;
    findings_
        .add(Rule::GraphGpuMissing, channel.element->span, "channel {} leaves out {}", number,
             listed(missing))
        .note("in a job on all {} GPUs, the missing slots stay rank 0", gpus_.size())
        .restsOn(Span::between(channel.element->span.offset, lastEntry->tagSpan().end()))
        .onceFor(listed(missing, missing.size()));
    return false;
  }

  const PathMatrix& matrix_;
  Findings& findings_;
  std::map<Id, const PathMatrix::Endpoint*> gpus_;
  std::map<int, const PathMatrix::Endpoint*> ranks_;
  std::map<Id, const PathMatrix::Endpoint*> nets_;
  bool netsAreNumbered_ = true;
  std::set<Id> reportedGpus_;
};

}  // namespace

ChannelNodes resolveGraph(Graph& graph, const PathMatrix& matrix, Findings& findings) {
  GraphResolver resolver(matrix, findings);
  ChannelNodes resolved;
  for (std::size_t number = 0; number < graph.channels.size(); ++number) {
    auto nodes = resolver.resolve(graph, graph.channels[number], number);
    if (nodes && static_cast<int>(number) < graph.channelCount)
      resolved.emplace_back(&graph.channels[number], std::move(*nodes));
  }
  return resolved;
}

Fabric fabricFor(const std::vector<Graph>& graphs, Fabric fabric, const Release& release) {
  auto fused = fabric;
  fusePorts(fused, release);
  std::set<std::uint64_t> fusedDevs;
  for (const auto net : fused.all(NodeKind::Net)) {
    if (fused.membersOf(net).size() > 1)
      fusedDevs.insert(static_cast<std::uint64_t>(fused.nodes[net].asNet().dev.value_or(0)));
  }
  const auto isFused = [&](const ChannelEntry& stop) {
    return !stop.isGpu() && fusedDevs.contains(stop.dev);
  };
  for (const auto& graph : graphs) {
    for (const auto& channel : graph.channels) {
      if (std::ranges::any_of(channel.stops, isFused)) return fused;
    }
  }
  return fabric;
}

}  // namespace topo
