#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/checkup.hpp"
#include "topo/render/health_views.hpp"
#include "topo/xml/reader.hpp"

namespace topo {
namespace {

struct CheckArguments {
  std::optional<std::string> operand;
  MachineArguments machine;
  std::optional<std::string> expect;
  std::optional<std::string> release;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runCheck(const CheckArguments& arguments) {
  Remarks remarks;
  const CheckRequest request{arguments.expect, chosenRelease(arguments.release),
                             arguments.findings.ignoredRules()};
  const auto report = checkNode(arguments.machine.open(remarks, arguments.operand), request, remarks);
  printRemarks(remarks);
  Output out(arguments.output);
  out.finish(chosenFormat(arguments.format, allHealthViews()).render(report, out.style()));
  return arguments.findings.statusFor(report.count(Severity::Error), report.count(Severity::Warning));
}

}  // namespace

Command checkCommand() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {"Check a node's health",
          joined({{{"NODE", "", "live (default), a tree, a snapshot, an inventory, a topology file or -",
                    &arguments->operand},
                   {"--expect", "NODE", "Also report the differences from this known good node",
                    &arguments->expect},
                   releaseOption(arguments->release)},
                  arguments->machine.options(),
                  arguments->findings.options(),
                  {formatOptionFor(arguments->format, allHealthViews()), outputOption(arguments->output)}}),
          {{"topo check", "Check this node; as root, ACS too."},
           {"topo check --expect node.xml --format line", "Give one line, for Slurm's drain reason."}},
          [arguments] { return runCheck(*arguments); }};
}

}  // namespace topo
