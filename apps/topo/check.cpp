#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/checkup.hpp"
#include "topo/render/health_views.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

struct CheckArguments {
  MachineArguments machine;
  std::vector<std::string> expect;
  std::vector<std::string> network;
  std::vector<std::string> runs;
  ReleaseArguments release;
  FindingArguments findings;
  std::vector<std::string> raised;
  ScopeArguments scope;
  bool underLoad = false;
  std::optional<std::string> hosts;
  std::string format;
  std::optional<std::string> output;
};

CheckRequest requestOf(const CheckArguments& arguments, const OpenedNode* node, Remarks& remarks) {
  CheckRequest request{arguments.expect,
                       {.release = arguments.release.choice(remarks),
                        .selection = arguments.scope.selectionOn(node),
                        .isUnderLoad = arguments.underLoad},
                       arguments.hosts.value_or(""),
                       arguments.network,
                       arguments.runs};
  for (const auto& name : itemsOf(arguments.findings.ignored)) request.ignore(name);
  for (const auto& name : itemsOf(arguments.raised)) request.options.raised.insert(ruleNamed(name).rule);
  return request;
}

ExitStatus runCheck(const CheckArguments& arguments, Remarks& remarks) {
  const auto& view = chosenFormat(arguments.format, allHealthViews());
  const bool isStrict = arguments.findings.strict;
  NodeOrFleet opened(arguments.machine.node(), remarks, arguments.machine.timeout());
  const auto request = requestOf(arguments, opened.node(), remarks);
  Output out(arguments.output);
  if (opened.node() != nullptr) {
    const auto [report, outside] = checkNode(*opened.node(), request, remarks);
    flushRemarks(remarks);
    out.finish(view.node(report, {isStrict, out.style(), request.options, outside}));
    return report.summary().assessment.exitStatus(isStrict);
  }
  const auto [health, outside] = checkFleet(opened, request, remarks);
  flushRemarks(remarks);
  if (!view.showsCauses) printToStderr(renderWhatNoHostShows(health));
  out.finish(view.fleet(health, {isStrict, out.style(), request.options, outside}));
  return health.assessment.exitStatus(isStrict);
}

}  // namespace

Command checkCommand() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {
      "Check the health of a node, or of a fleet",
      joined({arguments->machine.options(
                  "live (default), a node in any form, a directory of them, or - for one or a stream"),
              {{"--expect", "NODE",
                "Compare with this known good node, or template; may be repeated, one for each design",
                &arguments->expect},
               {"--network", "DUMP",
                "Add what `topo network` finds in this dump, or these reports of lldpctl; may be repeated",
                &arguments->network},
               {"--runs", "DIR",
                "Add what this output of nccl-tests measures, beside each design's plan; may be repeated",
                &arguments->runs},
               {"--under-load", "", "Take every GPU to be busy, so that a slow link is an error",
                &arguments->underLoad},
               {"--hosts", "RANGE", "Report which of these did not answer: gpu[001-512]", &arguments->hosts}},
              arguments->release.options(),

              arguments->scope.options(),
              arguments->findings.options(),
              {{"--error", "RULE", "Make a rule's findings errors; may be repeated", &arguments->raised},
               formatOptionFor(arguments->format, allHealthViews()),
               outputOption(arguments->output)}}),
      {{"topo check", "Check this node; as root, ACS too."},
       {"topo check --expect node.xml --format line", "Give one line, for Slurm's drain reason."},
       {"clush -a topo detect -f inventory | topo check -",
        "Check each host of a fleet, and set it beside the best of its design."},
       {"topo check hosts --network fabric.txt --runs runs -o report.html",
        "Write one page on which to accept a cluster."}},
      [arguments](Remarks& remarks) { return runCheck(*arguments, remarks); }};
}

}  // namespace topo
