#include "topo/validate/graph_checks.hpp"

#include <algorithm>
#include <set>

#include "topo/base/text.hpp"

namespace topo {
namespace {

void checkPattern(const Graph& graph, Findings& findings) {
  using enum GraphPattern;
  const bool isTree = graph.pattern >= BalancedTree && graph.pattern <= Tree;
  const bool fits = graph.is(GraphId::Ring) ? graph.pattern == Ring
                    : graph.is(GraphId::Nvls)
                        ? graph.pattern == Nvls
                        : isTree || (!graph.is(GraphId::Tree) && graph.pattern == CollNetDirect);
  if (fits || graph.channelCount == 0 || !graph.element->has(Key::Pattern)) return;
  findings.add(Rule::GraphPattern, graph.element->spanOf(Key::Pattern),
               "the pattern {} does not fit graph {}, the {}", graph.patternName(), graph.id, graph.name());
}

void checkChannelCount(const Graph& graph, const Release& release, Findings& findings) {
  const auto span = graph.element->spanOf(Key::NChannels);
  const auto present = static_cast<int>(graph.channels.size());
  if (!graph.element->has(Key::NChannels)) return;
  if (std::max(present, graph.channelCount) > release.mostChannels) {
    findings.add(Rule::ChannelCount, span, "{} has room for {} channels, and overruns its memory with more",
                 release.title, release.mostChannels);
  } else if (present != graph.channelCount) {
    findings
        .add(Rule::ChannelCount, span, "nchannels is {}, but the graph has {}", graph.channelCount,
             counted(graph.channels.size(), "channel"))
        .note("{}", graph.channelCount == 0        ? "0 makes the library search for its own"
                    : graph.channelCount > present ? "the missing ones are all rank 0"
                                                   : "the surplus ones are unused")
        .advise(fmt::format("nchannels=\"{}\"", present));
  }
}

void checkChannel(const Graph& graph, const Channel& channel, std::size_t mostGpus, const Release& release,
                  Findings& findings) {
  const auto gpus = channel.gpuCount();
  const auto nets = channel.stops.size() - gpus;
  if (nets != 0 && nets != 2) {
    findings.add(Rule::ChannelShape, channel.element->span,
                 "this channel has {}; it needs an entry and an exit, or none", counted(nets, "net"));
  } else if (gpus == 0 || (gpus < mostGpus && graph.listsEveryGpu())) {
    findings
        .add(Rule::ChannelShape, channel.element->span, "this channel has {}{}", counted(gpus, "GPU"),
             mostGpus > gpus ? fmt::format(" where another has {}", mostGpus) : "")
        .note("the missing slots stay rank 0");
  }
  std::set<std::pair<std::uint32_t, std::uint64_t>> seen;
  std::set<int> ranks;
  for (const auto& stop : channel.stops) {
    const auto text = stop.element->text(Key::Dev);
    const auto span = stop.element->spanOf(Key::Dev);
    if (text.empty()) continue;
    if (const auto decimal = parseInteger<std::uint64_t>(text);
        release.graphDevIsHex && decimal && stop.host == 0 && *decimal != stop.dev) {
      findings
          .add(Rule::DevReadAsHex, span, "{} reads dev=\"{}\" as hexadecimal: {}", release.title, text,
               stop.dev)
          .advise(fmt::format("dev=\"{:#x}\"", *decimal));
    }
    if (stop.isGpu() && graph.listsEveryGpu() && !seen.emplace(stop.host, stop.dev).second) {
      findings.add(Rule::ChannelGpuRepeated, span, "this channel already has {}", stop.label);
    } else if (stop.rank && graph.listsEveryGpu() && !ranks.insert(*stop.rank).second) {
      findings.add(Rule::ChannelGpuRepeated, stop.element->spanOf(Key::Rank),
                   "this channel already has rank {}, and {} goes by the rank", *stop.rank, release.title);
    }
  }
}

}  // namespace

void checkGraph(const Graph& graph, const Release& release, Findings& findings) {
  checkPattern(graph, findings);
  checkChannelCount(graph, release, findings);
  std::size_t mostGpus = 0;
  for (const auto& channel : graph.channels) mostGpus = std::max(mostGpus, channel.gpuCount());
  for (const auto& channel : graph.channels) checkChannel(graph, channel, mostGpus, release, findings);
}

}  // namespace topo
