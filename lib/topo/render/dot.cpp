#include "topo/render/dot.hpp"

#include <fmt/ranges.h>

#include <array>

#include "topo/base/text.hpp"

namespace topo {
namespace {

std::vector<std::string> textsOf(const std::vector<Scene::Line>& lines) {
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const auto& line : lines) texts.push_back(line.text);
  return texts;
}

/// A label of printable lines. Graphviz reads backslashes and entities even inside quotes.
std::string dotLabel(const std::vector<std::string>& lines) {
  std::string out = "\"";
  for (const auto& line : lines) {
    if (&line != &lines.front()) out += "\\n";
    for (const char c : line) {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
      if (c == '&') out += "amp;";
    }
  }
  return out + '"';
}

}  // namespace

std::string renderDot(const Scene& scene) {
  constexpr std::array<std::string_view, 5> kFills{"lavender", "gray95", "honeydew2", "papayawhip", "white"};
  auto out = fmt::format(
      "graph topology {{\n  rankdir=LR; labelloc=t; label={};\n  node [shape=box, "
      "style=\"rounded,filled\"];\n",
      dotLabel({scene.title}));
  std::optional<std::size_t> lastCpu;
  for (std::size_t id = 0; id < scene.boxes.size(); ++id) {
    const auto& box = scene.boxes[id];
    out += fmt::format("  n{} [label={}, fillcolor={}{}];\n", id, dotLabel(textsOf(box.lines)),
                       kFills.at(static_cast<std::size_t>(box.shape)),
                       box.hasFault ? ", color=red, penwidth=2" : "");
    if (box.parent) {
      out += fmt::format("  n{} -- n{} [label={}{}];\n", *box.parent, id, dotLabel({box.link}),
                         box.isLinkSlow ? ", color=red, fontcolor=red, penwidth=2" : "");
      continue;
    }
    if (lastCpu && scene.boxes[*lastCpu].host == box.host)
      out += fmt::format("  n{} -- n{} [color=blue, constraint=false];\n", *lastCpu, id);
    lastCpu = id;
  }
  for (const auto& tie : scene.ties) {
    const auto label = fmt::format("{} x{}", scene.tieName, tie.count);
    if (tie.to && tie.count == 0) {
      out +=
          fmt::format("  n{} -- n{} [tooltip=\"{} missing\", color=red, style=dashed, constraint=false];\n",
                      tie.from, *tie.to, scene.tieName);
      continue;
    }
    out += tie.to ? fmt::format("  n{} -- n{} [tooltip=\"{}\", color=darkgreen, constraint=false];\n",
                                tie.from, *tie.to, label)
                  : fmt::format("  n{} -- NVSwitch [label=\"{}\", color=darkgreen];\n", tie.from, label);
  }
  return out + "}\n";
}

std::string renderDot(const std::vector<Graph>& graphs) {
  std::string out = "digraph channels {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n";
  for (const auto& graph : graphs) {
    if (graph.channels.empty()) continue;
    out += fmt::format("  subgraph cluster_{} {{\n    label={};\n", graph.id, dotLabel({graph.name()}));
    std::map<std::string_view, std::size_t> nodes;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> edges;
    for (std::size_t channel = 0; channel < graph.channels.size(); ++channel) {
      std::optional<std::size_t> previous;
      for (const auto* stop : graph.stopsOf(graph.channels[channel])) {
        const auto [node, isNew] = nodes.try_emplace(stop->label, nodes.size());
        if (isNew)
          out += fmt::format("    g{}n{} [label={}];\n", graph.id, node->second,
                             dotLabel({printable(stop->label)}));
        if (previous) edges[{*previous, node->second}].push_back(channel);
        previous = node->second;
      }
    }
    for (const auto& [ends, channels] : edges) {
      out += fmt::format("    g{0}n{1} -> g{0}n{2} [label=\"{3}\"];\n", graph.id, ends.first, ends.second,
                         fmt::join(channels, ","));
    }
    out += "  }\n";
  }
  return out + "}\n";
}

}  // namespace topo
