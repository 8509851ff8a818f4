#include <memory>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/job_diagnosis.hpp"
#include "topo/render/job_views.hpp"

namespace topo {
namespace {

struct LogArguments {
  std::vector<std::string> inputs;
  std::optional<std::string> against;
  std::optional<std::string> host;
  ReleaseArguments release;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runLog(const LogArguments& arguments, Remarks& remarks) {
  const auto& view = chosenFormat(arguments.format, allJobViews());
  if (arguments.host && !view.isOfOneHost)
    throw Error("--host chooses whose tree is shown, so it needs --format tree or svg");
  const auto report = diagnoseLogs({arguments.inputs, arguments.against, arguments.findings.ignoredRules(),
                                    arguments.release.choice(remarks)},
                                   remarks);
  Output out(arguments.output);
  const auto text = view.render({report, arguments.host, out.style()}, remarks);
  flushRemarks(remarks);
  for (const auto& trouble : report.logs.troubles) printError(trouble);
  if (!view.includesFindings) printToStderr(renderJobFindings(report, {}));
  out.finish(text);
  return report.assessment.exitStatus(arguments.findings.strict);
}

}  // namespace

Command logCommand() {
  const auto arguments = std::make_shared<LogArguments>();
  return {
      "Find why a job is slow or has failed, from its NCCL_DEBUG=INFO output or nccl-tests",
      joined(
          {{{"FILE", "", "A job's logs, a directory of them, or - for standard input", &arguments->inputs},
            {"--against", "NODE", "Set the job beside this node's ports and its plan", &arguments->against},
            {"--host", "NAME", "Show this host's tree", &arguments->host}},
           arguments->release.options(),
           arguments->findings.options(),
           {formatOptionFor(arguments->format, allJobViews()), outputOption(arguments->output)}}),
      {{"topo log job.log", "Sum the job up, and say what slows it."},
       {"topo log job.log --against node.xml", "Compare it with what the node could do."},
       {"topo log runs/ --format hosts", "Name the hosts that are slow in all of their tests."},
       {"topo log job.log --format tree", "Show the hardware as the job saw it."}},
      [arguments](Remarks& remarks) { return runLog(*arguments, remarks); }};
}

}  // namespace topo
