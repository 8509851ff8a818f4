#include "topo/loader/graphs.hpp"

#include <algorithm>
#include <array>

#include "topo/base/text.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/required.hpp"

namespace topo {
namespace {

constexpr std::array<std::string_view, 5> kGraphNames{"ring", "tree", "CollNet chain", "NVLS",
                                                      "CollNet direct"};
constexpr std::array<std::string_view, 6> kPatternNames{"balanced tree", "split tree", "tree",
                                                        "ring",          "NVLS",       "CollNet direct"};

ChannelEntry readStop(const Element& element, const Release& release) {
  constexpr unsigned kHostShift = 56;
  const auto text = element.text(Key::Dev);
  const auto id = release.graphDevIsHex ? readHex(text) : static_cast<std::uint32_t>(readInteger(text));
  ChannelEntry stop{&element, static_cast<std::uint32_t>(id >> kHostShift),
                    id & ((std::uint64_t{1} << kHostShift) - 1)};
  if (stop.isGpu() && release.graphRankOverridesDev) stop.rank = readInteger(element, Key::Rank);
  stop.label = fmt::format("{}{}", stop.isGpu() ? "GPU" : "NET", stop.dev);
  if (stop.host > 0) stop.label = fmt::format("{}/{}", stop.host, stop.label);
  return stop;
}

void requireAll(const Element& element, const Release& release, Findings& findings) {
  for (const auto& rule : ruleFor(element.tag).attributes) {
    if (rule.presence != Presence::Required || element.has(rule.key)) continue;
    reportMissing(release, element, rule.key,
                  rule.type == ValueType::PathType ? LoadResult::Crashes : LoadResult::Rejected, findings);
  }
}

Graph readGraph(const Element& element, const Release& release, Findings& findings) {
  requireAll(element, release, findings);
  Graph graph{&element,
              readInteger(element.text(Key::Id)),
              static_cast<GraphPattern>(readInteger(element.text(Key::Pattern))),
              readInteger(element.text(Key::CrossNic)),
              readInteger(element.text(Key::NChannels)),
              leadingNumber(trimmed(element.text(Key::SpeedIntra))).value_or(0),
              leadingNumber(trimmed(element.text(Key::SpeedInter))).value_or(0),
              readGraphPathType(release, element.text(Key::TypeIntra)).value_or(PathType::Loc),
              readGraphPathType(release, element.text(Key::TypeInter)).value_or(PathType::Loc)};
  for (const auto& child : element.children()) {
    if (child.skipped) continue;
    auto& channel = graph.channels.emplace_back(Channel{&child});
    for (const auto& entry : child.children()) {
      if (entry.skipped) continue;
      requireAll(entry, release, findings);
      channel.stops.push_back(readStop(entry, release));
    }
  }
  return graph;
}

}  // namespace

std::string Graph::name() const {
  return std::string(kGraphNames.at(static_cast<std::size_t>(id)));
}

std::string Graph::patternName() const {
  const auto index = static_cast<std::size_t>(pattern) - 1;
  return index < kPatternNames.size() ? std::string(kPatternNames[index])
                                      : std::to_string(static_cast<int>(pattern));
}

std::vector<const ChannelEntry*> Graph::stopsOf(const Channel& channel) const {
  std::vector<const ChannelEntry*> stops;
  bool hasHead = false;
  for (const auto& stop : channel.stops) {
    if (!stop.isGpu() || listsEveryGpu() || !hasHead) stops.push_back(&stop);
    hasHead = hasHead || stop.isGpu();
  }
  return stops;
}

std::vector<PathType> graphPathTypes(const Release& release) {
  auto types = pathTypesOf(release);
  std::erase(types, PathType::C2c);
  return types;
}

std::optional<PathType> readGraphPathType(const Release& release, std::string_view text) {
  for (const auto type : graphPathTypes(release)) {
    if (text.starts_with(nameOf(type))) return type;
  }
  return std::nullopt;
}

std::vector<Graph> importGraphs(const Outline& outline, const Release& release, Findings& findings) {
  std::vector<Graph> graphs;
  if (outline.root() == nullptr) return graphs;
  for (const auto& element : outline.root()->children()) {
    if (element.skipped) continue;
    const auto id = readInteger(element, Key::Id);
    if (!id) {
      reportMissing(release, element, Key::Id, LoadResult::Rejected, findings);
      continue;
    }
    if (static_cast<std::size_t>(*id) >= kGraphNames.size()) {
      findings.add(Rule::GraphIgnored, element.spanOf(Key::Id),
                   "{} has no graph with id {}, and ignores this one", release.title, *id);
      continue;
    }
    const auto earlier =
        std::find_if(graphs.begin(), graphs.end(), [&](const auto& graph) { return graph.id == id; });
    if (earlier != graphs.end()) {
      // NCCL 2.22 and earlier give both CollNet graphs one id, and so dump two with it.
      const auto pattern = static_cast<GraphPattern>(readInteger(element.text(Key::Pattern)));
      const bool areBothCollNets =
          earlier->is(GraphId::CollNetChain) &&
          (earlier->pattern == GraphPattern::CollNetDirect) != (pattern == GraphPattern::CollNetDirect);
      if (!areBothCollNets)
        findings.add(Rule::GraphIgnored, earlier->element->spanOf(Key::Id),
                     "a later graph with id {} replaces this one", *id);
      graphs.erase(earlier);
    }
    graphs.push_back(readGraph(element, release, findings));
  }
  return graphs;
}

}  // namespace topo
