#include "arguments.hpp"
#include "console.hpp"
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
  const auto expected =
      arguments.expect ? std::optional(OpenedNode::open(*arguments.expect, remarks).topology({}, remarks))
                       : std::nullopt;
  const HealthOptions options{chosenRelease(arguments.release), expected ? &*expected : nullptr,
                              arguments.findings.ignoredRules()};
  const auto node = arguments.machine.open(remarks, arguments.operand);
  const auto* machine = node.machine();
  if (!machine)
    remarks.emplace_back(
        "a topology file does not show ACS, the IOMMU or the library's settings; check the node or a "
        "snapshot for those");
  // What detection would remark on, the findings say.
  Remarks saidByFindings;
  const auto known =
      machine ? KnownMachine(*machine, saidByFindings) : KnownMachine(node.topology({}, remarks));
  const std::string name(get(known.document().root(), Key::Name).value_or("node"));
  const auto report = checkHealth(name, known, machine, options);
  printRemarks(remarks);
  Output out(arguments.output);
  out.finish(chosenFormat(arguments.format, allHealthViews()).render(report, out.style()));
  return arguments.findings.statusFor(report.count(Severity::Error), report.count(Severity::Warning));
}

}  // namespace

Command checkCommand() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {
      "check",
      "Check a node's health",
      joined(
          {{{"MACHINE", "", "live (default), a tree, a snapshot or a file from detect", &arguments->operand},
            {"--expect", "FILE", "Also report the differences from this known good node", &arguments->expect},
            releaseOption(arguments->release)},
           arguments->machine.options(),
           arguments->findings.options(),
           {formatOptionFor(arguments->format, allHealthViews()), outputOption(arguments->output)}}),
      {{"topo check", "Check this node; as root, ACS too."},
       {"topo check --expect node.xml --format line", "Give one line, for Slurm's drain reason."}},
      [arguments] { return runCheck(*arguments); }};
}

}  // namespace topo
