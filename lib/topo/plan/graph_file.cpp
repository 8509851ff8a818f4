#include "topo/plan/graph_file.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace topo {
namespace {

/// A type that graph files cannot name becomes the next worse one that they can.
std::string_view typeInFile(PathType type, const Release& release) {
  const auto types = graphPathTypes(release);
  const auto found = std::ranges::lower_bound(types, type);
  return nameOf(found != types.end() ? *found : types.back());
}

void addChannel(pugi::xml_node graph, const std::vector<NodeId>& stops, const Fabric& fabric,
                const Release& release) {
  const auto channel = append(graph, Tag::Channel);
  for (const auto stop : stops) {
    const auto& node = fabric.nodes[stop];
    const bool isGpu = node.kind == NodeKind::Gpu;
    const auto dev = isGpu ? node.asGpu().dev : node.asNet().dev;
    if (!dev)
      throw Error(
          "a graph file names devices by number, and that of {} is left to detection; give --against NODE",
          fabric.labelOf(stop));
    set(append(channel, isGpu ? Tag::ChannelGpu : Tag::ChannelNet), Key::Dev,
        release.graphDevIsHex ? fmt::format("{:#x}", *dev) : std::to_string(*dev));
  }
}

pugi::xml_node addGraph(pugi::xml_node root, const PlannedGraph& graph, int channels,
                        const Release& release) {
  const auto id = graph.kind == GraphKind::Ring   ? GraphId::Ring
                  : graph.kind == GraphKind::Tree ? GraphId::Tree
                                                  : GraphId::Nvls;
  const auto& settings = graph.settings;
  const int crossing = settings.crossing == Crossing::None                  ? 0
                       : settings.crossing == release.search.forcedCrossing ? 1
                                                                            : 2;
  const auto element = append(root, Tag::Graph);
  fill(element, Key::Id, static_cast<int>(id));
  fill(element, Key::Pattern, static_cast<int>(settings.pattern));
  fill(element, Key::CrossNic, crossing);
  fill(element, Key::NChannels, channels);
  fill(element, Key::SpeedIntra, fmt::format("{:g}", settings.speedIntra));
  fill(element, Key::SpeedInter, fmt::format("{:g}", settings.speedInter));
  fill(element, Key::TypeIntra, typeInFile(settings.limitIntra, release));
  fill(element, Key::TypeInter, typeInFile(settings.limitInter, release));
  fill(element, Key::SameChannels, settings.sameChannels ? 1 : 0);
  return element;
}

}  // namespace

Document graphFileOf(const Plan& plan, const Release& release, Remarks& remarks) {
  Document file;
  file.root().set_name(nameOf(Tag::Graphs).data());
  set(file.root(), Key::Version, "1");
  const bool isStatable = !plan.fit.model && plan.groups.size() == 1;
  if (plan.fit.model)
    remarks.emplace_back(
        "the order of the built-in rings is not known, so this file leaves the channels to the library; "
        "--env RCCL_MODEL_MATCHING_DISABLE=1 gives searched ones");
  if (plan.groups.size() > 1)
    remarks.emplace_back(
        "each group of GPUs would need a file of its own, so this one leaves the channels to the library; "
        "--gpus chooses one group");
  bool hasFusedNets = false;
  for (const auto& graph : plan.groups.front().graphs) {
    const auto element = addGraph(file.root(), graph, isStatable ? graph.channelCount : 0, release);
    if (!isStatable) continue;
    for (const auto& stops : graph.channels) addChannel(element, stops, plan.fabric, release);
    hasFusedNets = hasFusedNets || std::ranges::any_of(graph.nets, [&](NodeId net) {
                     return plan.fabric.membersOf(net).size() > 1;
                   });
  }
  if (hasFusedNets)
    remarks.emplace_back(
        "fused ports are numbered on from the last port, in bus order; compare that with the library's "
        "NCCL_GRAPH_DUMP_FILE before you use this file");
  return file;
}

}  // namespace topo
