#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/comparison.hpp"
#include "topo/render/fleet_views.hpp"
#include "topo/render/host_lists.hpp"

namespace topo {
namespace {

struct DiffArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> baselines;
  bool byKind = false;
  ScopeArguments scope;
  std::optional<std::string> hosts;
  bool strict = false;
  std::vector<std::string> ignored;
  ReleaseArguments release;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runDiff(const DiffArguments& arguments, Remarks& remarks) {
  FleetRequest request{arguments.inputs,
                       arguments.baselines,
                       arguments.byKind,
                       arguments.hosts.value_or(""),
                       {.strict = arguments.strict,
                        .selection = arguments.scope.selectionOn(nullptr),
                        .release = arguments.release.choice(remarks)}};
  for (const auto& name : itemsOf(arguments.ignored)) {
    if (name == infoOf(Rule::NotChecked).name) {
      request.options.heedsGaps = false;
    } else {
      request.options.ignored.insert(differenceKindNamed(name));
    }
  }
  const auto& view = chosenFormat(arguments.format, allFleetViews());
  request.options.findsCosts = view.showsCauses;
  FleetReport report;
  {
    Progress progress("read", "host");
    report = compareFleet(request, remarks, [&](std::size_t count) { progress.show(count); });
  }
  flushRemarks(remarks);

  if (!view.showsCauses)
    printToStderr(renderUncomparedHosts(report) +
                  renderAbsentHosts(report.unreadable, report.assessment, {}) +
                  renderUnreadParts(report.assessment, {}));
  Output out(arguments.output);
  out.finish(view.render(report, out.style()));
  // Any difference fails, as it does for diff(1).
  return report.assessment.exitStatus(true);
}

}  // namespace

Command diffCommand() {
  const auto arguments = std::make_shared<DiffArguments>();
  return {
      "Show how two hosts differ, or find a fleet's odd ones",
      joined({{{"INPUT", "",
                "Nodes in any form, a directory of them, or - for the output of clush, pdsh, srun or mpirun",
                &arguments->inputs},
               {"--baseline", "NODE",
                "Compare with this node, one for each design if repeated; or by name with an earlier fleet",
                &arguments->baselines},
               {"--by-kind", "", "Compare each host with those of its own design", &arguments->byKind},
               {"--hosts", "RANGE", "Report which of these did not answer: gpu[001-512]", &arguments->hosts},
               {"--strict", "", "Count notes as differences", &arguments->strict},
               {"--ignore", "KIND", "Leave out a kind of difference; may be repeated", &arguments->ignored}},
              arguments->scope.options(),
              arguments->release.options(),
              {formatOptionFor(arguments->format, allFleetViews()), outputOption(arguments->output)}}),
      {{"topo diff node.xml other.xml", "Compare two hosts."},
       {"clush -w 'gpu[001-512]' topo detect -f inventory | topo diff --by-kind -", "Find the odd ones."},
       {"topo diff hosts/ --baseline node.xml --format hosts", "List those that differ from a good one."},
       {"topo diff today/ --baseline yesterday/", "Show what has changed on each host."}},
      [arguments](Remarks& remarks) { return runDiff(*arguments, remarks); }};
}

}  // namespace topo
