#include <memory>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/matrix_names.hpp"
#include "topo/api/planning.hpp"
#include "topo/base/text.hpp"
#include "topo/render/plan_views.hpp"

namespace topo {
namespace {

struct PlanArguments {
  std::optional<std::string> node;
  std::optional<std::string> hosts;
  std::optional<std::string> domain;
  std::optional<std::string> against;
  std::vector<std::string> without;
  std::vector<std::string> links;
  std::vector<std::string> degradedLinks;
  ScopeArguments scope;
  SettingsArguments settings;
  bool sizes = false;
  bool eachFailure = false;
  ReleaseArguments release;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

std::optional<int> hostCountOf(std::string_view option, const std::optional<std::string>& text) {
  const auto count = text ? parseInteger(*text) : std::nullopt;
  if (text && count.value_or(0) < 1) throw Error("{}: \"{}\" is not a number of hosts", option, *text);
  return count;
}

PlanRequest requestOf(const PlanArguments& arguments, const OpenedNode& node, Remarks& remarks) {
  const MatrixNames names(&node);
  const auto releases = arguments.release.choices(remarks);
  if (releases.size() > 2) throw Error("--for: a plan compares two releases at most");
  return {.hosts = hostCountOf("--nodes", arguments.hosts),
          .domainSize = hostCountOf("--domain", arguments.domain),
          .release = releases.back(),
          .formerRelease = releases.size() > 1 ? std::optional(releases.front()) : std::nullopt,
          .against = arguments.against,
          .settings = arguments.settings.given(),
          .selection = arguments.scope.selectionOn(&node),
          .without = names.spelledOut(itemsOf(arguments.without)),
          .links = names.spelledOut(itemsOf(arguments.links)),
          .degradedLinks = names.spelledOut(itemsOf(arguments.degradedLinks)),
          .showsSizes = arguments.sizes,
          .ranksFailures = arguments.eachFailure,
          .ignored = arguments.findings.ignoredRules()};
}

PlanReport reportOn(const PlanArguments& arguments, Remarks& remarks) {
  const auto node = OpenedNode::open(arguments.node.value_or(std::string(OpenedNode::kLive)), remarks);
  auto request = requestOf(arguments, node, remarks);
  Progress progress("planned", "failure");
  request.progress = [&](std::size_t done) { progress.show(done); };
  return planNode(node, request, remarks);
}

ExitStatus runPlan(const PlanArguments& arguments, Remarks& remarks) {
  const auto& view = chosenFormat(arguments.format, allPlanViews());
  if ((arguments.eachFailure || arguments.sizes) && !view.includesFindings)
    throw Error("{} makes a table, so it needs --format text or json",
                arguments.sizes ? "--sizes" : "--each-failure");
  const auto report = reportOn(arguments, remarks);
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
          {{{"NODE", "", kNodeFormsOrLive, &arguments->node},
            {"--nodes", "N", "Plan for this many hosts like it (default: both 2 and 1)", &arguments->hosts},
            {"--domain", "N", "Take NVLink to join this many hosts: 18 for an NVL72 rack, or 1 for none",
             &arguments->domain},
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
           {{"--sizes", "", "Show an all-reduce of each size, in the columns of nccl-tests",
             &arguments->sizes},
            {"--each-failure", "", "Rank the loss of each NIC, GPU link and half of a PCIe link",
             &arguments->eachFailure}},
           arguments->release.options("given twice, from the first to the second"),
           arguments->findings.options(),
           {formatOptionFor(arguments->format, allPlanViews()), outputOption(arguments->output)}}),
      {{"topo plan node.xml", "Show how fast an all-reduce will be."},
       {"topo plan node.xml --without mlx5_0", "Show what a lost NIC costs."},
       {"topo plan node.xml --for rocm-6.3 --for rocm-7.2", "Show what an upgrade does."},
       {"topo plan node.xml --each-failure", "Rank all single failures by their cost."},
       {"topo plan template.xml --against live", "Show what a topology file buys."}},
      [arguments](Remarks& remarks) { return runPlan(*arguments, remarks); }};
}

}  // namespace topo
