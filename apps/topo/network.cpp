#include <memory>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/network_survey.hpp"
#include "topo/render/network_views.hpp"

namespace topo {
namespace {

struct NetworkArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> baseline;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runNetwork(const NetworkArguments& arguments, Remarks& remarks) {
  const auto& view = chosenFormat(arguments.format, allNetworkViews());
  const auto report = surveyNetwork({.inputs = arguments.inputs,
                                     .baseline = arguments.baseline,
                                     .ignored = arguments.findings.ignoredRules(),
                                     .needsWiring = view.needsWiring},
                                    remarks);
  Output out(arguments.output);
  const auto text = view.render(report, out.style(), remarks);
  flushRemarks(remarks);
  if (!view.includesFindings)
    printToStderr(renderNetworkFindings(report, {}) + renderNetworkGaps(report, {}));
  out.finish(text);
  return report.assessment.exitStatus(arguments.findings.strict);
}

}  // namespace

Command networkCommand() {
  const auto arguments = std::make_shared<NetworkArguments>();
  return {"Check the wiring between hosts, from the output of ibnetdiscover or lldpctl",
          joined({{{"FILE", "",
                    "Dumps of ibnetdiscover, each host's `lldpctl -f json0`, and any inventories: files, "
                    "directories, or - for standard input",
                    &arguments->inputs},
                   {"--baseline", "FILE",
                    "Say which cables have moved, gone or slowed since this dump; may be repeated",
                    &arguments->baseline}},
                  arguments->findings.options(),
                  {formatOptionFor(arguments->format, allNetworkViews()), outputOption(arguments->output)}}),
          {{"ibnetdiscover | topo network -", "Find swapped cables, missing uplinks and slow links."},
           {"topo network lldp/ hosts/", "The same for RoCE, with the GPU that is near each port."},
           {"topo network fabric.txt hosts/ --format slurm", "Write Slurm's topology.conf."}},
          [arguments](Remarks& remarks) { return runNetwork(*arguments, remarks); }};
}

}  // namespace topo
