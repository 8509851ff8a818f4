#include "topo/render/graph_views.hpp"

#include <fmt/ranges.h>

#include <array>

#include "topo/base/json.hpp"
#include "topo/base/text.hpp"
#include "topo/render/dot.hpp"
#include "topo/render/findings_json.hpp"
#include "topo/render/verdict_views.hpp"
#include "topo/xml/writer.hpp"

namespace topo {
namespace {

std::vector<std::string> chainOf(const Graph& graph, const Channel& channel) {
  std::vector<std::string> labels;
  for (const auto* stop : graph.stopsOf(channel)) labels.push_back(stop->label);
  return labels;
}

std::string graphsAsText(const LoadedGraphs& loaded, const Style& style) {
  std::string out;
  for (const auto& graph : loaded.graphs) {
    out += fmt::format("{} (id {}): ", style(Ink::Bold, graph.name()), graph.id);
    if (graph.channelCount == 0 && graph.channels.empty()) {
      out += "no channels; left to the library's search\n";
      continue;
    }
    out += fmt::format("{}, pattern {}, {} GB/s {} within the node, {} GB/s {} to the network\n",
                       counted(graph.channels.size(), "channel"), graph.patternName(),
                       formatNumber(graph.speedIntra), nameOf(graph.typeIntra),
                       formatNumber(graph.speedInter), nameOf(graph.typeInter));
    for (std::size_t i = 0; i < graph.channels.size(); ++i) {
      out += fmt::format("  {:>2}  {}\n", i,
                         printable(fmt::format("{}", fmt::join(chainOf(graph, graph.channels[i]), " > "))));
    }
  }
  return out + (out.empty() ? "" : "\n") + renderReportText(loaded.report, style);
}

std::string graphsAsJson(const LoadedGraphs& loaded, const Style& /*style*/) {
  auto file = jsonOf(loaded.report);
  auto& graphs = file["graphs"] = Json::array();
  for (const auto& graph : loaded.graphs) {
    auto channels = Json::array();
    for (const auto& channel : graph.channels) channels.push_back(chainOf(graph, channel));
    graphs.push_back({{"id", graph.id},
                      {"name", graph.name()},
                      {"pattern", graph.patternName()},
                      {"crossnic", graph.crossNic},
                      {"nchannels", graph.channelCount},
                      {"speedintra", graph.speedIntra},
                      {"speedinter", graph.speedInter},
                      {"typeintra", nameOf(graph.typeIntra)},
                      {"typeinter", nameOf(graph.typeInter)},
                      {"channels", std::move(channels)}});
  }
  return jsonText(withVerdict({{"schema", kJsonSchema}, {"files", Json::array({std::move(file)})}},
                              loaded.report.assessment())) +
         '\n';
}

void copyRecognised(const Element& element, pugi::xml_node node) {
  node.set_name(nameOf(element.tag).data());
  for (const auto& attribute : element.attributes) {
    if (attribute.key != Key::Unknown) fill(node, attribute.key, attribute.value);
  }
  for (const auto& child : element.children()) {
    if (!child.skipped) copyRecognised(child, append(node, child.tag));
  }
}

std::string graphsAsXml(const LoadedGraphs& loaded, const Style& /*style*/) {
  const auto* root = loaded.file.outline.root();
  if (root == nullptr) return "";
  const Document document;
  copyRecognised(*root, document.root());
  return writeXml(document);
}

std::string graphsAsDot(const LoadedGraphs& loaded, const Style& /*style*/) {
  return renderDot(loaded.graphs);
}

constexpr auto kGraphViews = std::to_array<GraphView>({
    {"text", graphsAsText, true},
    {"json", graphsAsJson, true},
    {"xml", graphsAsXml, false},
    {"dot", graphsAsDot, false},
});

}  // namespace

std::span<const GraphView> allGraphViews() {
  return kGraphViews;
}

}  // namespace topo
