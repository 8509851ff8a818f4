#include <memory>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/planning.hpp"
#include "topo/base/text.hpp"
#include "topo/render/plan_views.hpp"

namespace topo {
namespace {

struct PlanArguments {
  std::string node;
  std::optional<std::string> hosts;
  std::optional<std::string> against;
  std::vector<std::string> without;
  std::vector<std::string> links;
  std::vector<std::string> degradedLinks;
  ScopeArguments scope;
  SettingsArguments settings;
  bool eachFailure = false;
  std::optional<std::string> release;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

std::optional<int> hostCountOf(const std::optional<std::string>& text) {
  const auto count = text ? parseInteger(*text) : std::nullopt;
  if (text && count.value_or(0) < 1) throw Error("--nodes: \"{}\" is not a number of hosts", *text);
  return count;
}

ExitStatus runPlan(const PlanArguments& arguments, Remarks& remarks) {
  const PlanRequest request{
      hostCountOf(arguments.hosts),     chosenRelease(arguments.release), arguments.against,
      arguments.settings.given(),       arguments.scope.selection(),      itemsOf(arguments.without),
      itemsOf(arguments.links),         itemsOf(arguments.degradedLinks), arguments.eachFailure,
      arguments.findings.ignoredRules()};
  const auto& view = chosenFormat(arguments.format, allPlanViews());
  if (arguments.eachFailure && !view.includesFindings)
    throw Error("--each-failure makes a table, so it needs --format text or json");
  const auto report = planNode(OpenedNode::open(arguments.node, remarks), request, remarks);
  Output out(arguments.output);
  const auto text = view.render(report, out.style(), remarks);
  flushRemarks(remarks);
  if (!view.includesFindings) printToStderr(renderPlanFindings(report, {}));
  out.finish(text);
  return report.assessment().exitStatus(arguments.findings.strict);
}

}  // namespace

Command planCommand() {
  const auto arguments = std::make_shared<PlanArguments>();
  return {
      "Show the rings and the bandwidth that a job will get, and what limits them",
      joined(
          {{{"NODE", "", kNodeForms, &arguments->node},
            {"--nodes", "N", "Plan for this many hosts like it (default: both 2 and 1)", &arguments->hosts},
            {"--against", "NODE", "Plan for that machine, with this topology file and without it",
             &arguments->against},
            {"--without", "DEVICE", "Leave out a GPU, NIC, port or switch, or the link A:B; may be repeated",
             &arguments->without},
            {"--set", "DEVICE=LINK", "Change a link's maximum to x8, gen4, gen4x8 or 200G; may be repeated",
             &arguments->links},
            {"--degrade", "DEVICE=LINK", "Let a PCIe link train low, to x8, gen4 or gen4x8; may be repeated",
             &arguments->degradedLinks}},
           arguments->scope.options(),
           arguments->settings.options(),
           {{"--each-failure", "", "Rank the loss of each NIC, GPU link and half of a PCIe link",
             &arguments->eachFailure},
            releaseOption(arguments->release)},
           arguments->findings.options(),
           {formatOptionFor(arguments->format, allPlanViews()), outputOption(arguments->output)}}),
      {{"topo plan node.xml", "Show how fast an all-reduce will be."},
       {"topo plan node.xml --without mlx5_0", "Show what a lost NIC costs."},
       {"topo plan node.xml --each-failure", "Rank all single failures by their cost."},
       {"topo plan template.xml --against live", "Show what a topology file buys."}},
      [arguments](Remarks& remarks) { return runPlan(*arguments, remarks); }};
}

}  // namespace topo
