#include "arguments.hpp"
#include "console.hpp"
#include "topo/render/findings.hpp"
#include "topo/render/graph_views.hpp"

namespace topo {
namespace {

struct GraphLoadArguments {
  std::string file;
  std::optional<std::string> topology;
  ReleaseArguments release;
  SettingsArguments settings;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runGraphLoad(const GraphLoadArguments& arguments, Remarks& remarks) {
  const auto input = Input::read(arguments.file, FileKind::Graph);
  const auto choice = arguments.release.choice(remarks);
  const auto node =
      arguments.topology ? OpenedNode::open(*arguments.topology, remarks) : OpenedNode("", Document());
  const auto topology = node.topology({.release = choice}, remarks);
  const Outline outline(topology);
  const auto release = arguments.settings.given().applyTo(choice.over(node.releaseOf(topology)), remarks);
  const auto loaded =
      loadGraphs(input, release, arguments.topology ? &outline : nullptr, arguments.findings.ignoredRules());
  const auto& view = chosenFormat(arguments.format, allGraphViews());
  flushRemarks(remarks);
  if (!view.includesFindings && !loaded.report.diagnostics.empty())
    printToStderr(renderReportText(loaded.report, {}));
  // What is left of a file that the library rejects must not replace a file, least of all itself.
  const auto status = loaded.report.assessment().exitStatus(arguments.findings.strict);
  if (!view.includesFindings && !loaded.file.nestingIsSound) {
    if (status == ExitStatus::Clean)
      throw Error("{}: its tags do not nest, so it cannot be rewritten", input.source->name());
    return status;
  }
  Output out(arguments.output);
  out.finish(view.render(loaded, out.style()));
  return status;
}

}  // namespace

Command graphLoadCommand() {
  const auto arguments = std::make_shared<GraphLoadArguments>();
  return {"Load, check and show a graph file",
          joined({{{"GRAPH", "", "A graph file, or - for standard input", &arguments->file},
                   {"--topology", "NODE", "Hold the channels to this node's devices and links",
                    &arguments->topology}},
                  arguments->release.options(),
                  arguments->settings.options(),
                  arguments->findings.options(),
                  {formatOptionFor(arguments->format, allGraphViews()), outputOption(arguments->output)}}),
          {{"topo graph-load graph.xml", "Show each graph's channels."},
           {"topo graph-load graph.xml --topology node.xml", "Check that they fit a node."}},
          [arguments](Remarks& remarks) { return runGraphLoad(*arguments, remarks); },
          [arguments](const auto& input, const auto& /*file*/) {
            return input == arguments->file && arguments->format == "xml";
          }};
}

}  // namespace topo
