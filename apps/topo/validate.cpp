#include <filesystem>

#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/fleet_validation.hpp"
#include "topo/api/validation.hpp"
#include "topo/detect/opener.hpp"

namespace topo {
namespace {

struct ValidateArguments {
  std::vector<std::string> files;
  ReleaseArguments release;
  bool complete = false;
  std::optional<std::string> against;
  SettingsArguments settings;
  bool fix = false;
  FindingArguments findings;
  std::string format;
  std::optional<std::string> output;
};

ExitStatus runValidate(const ValidateArguments& arguments, Remarks& remarks) {
  if (arguments.complete && arguments.against)
    throw Error("--complete and --against are different questions; ask one");
  Output out(arguments.output);
  ValidationRun run{.options = {.complete = arguments.complete,
                                .ignored = arguments.findings.ignoredRules(),
                                .settings = arguments.settings.given()},
                    .format = chosenFormat(arguments.format, allReportFormats()),
                    .style = out.style(),
                    .fix = arguments.fix};
  Remarks saidWithEachReport;
  run.options.releases = arguments.release.choices(saidWithEachReport);
  Inventory machine;
  std::optional<NodeOrFleet> against;
  if (arguments.against) {
    if (const auto* node = against.emplace(*arguments.against, remarks).node()) {
      machine = node->inventory(remarks, Listing::WithVirtualOnes);
      // Its gaps are said after the files.
      for (const auto& file : machine.unreadFiles) std::erase(remarks, "could not read " + file.str());
      run.options.against = &machine;
    }
    flushRemarks(remarks);
  }
  run.write = [&](std::string_view text) { out.write(text); };
  run.remark = [](const Remarks& changes, const std::string& trouble) {
    printRemarks(changes);
    if (!trouble.empty()) printError(trouble);
  };
  const FilesToValidate files(arguments.files);
  const auto tally = against && against->node() == nullptr ? validateAgainstFleet(files, *against, run)
                                                           : validateFiles(files, run);
  out.finish();
  return tally.assessment.exitStatus(arguments.findings.strict);
}

}  // namespace

Command validateCommand() {
  const auto arguments = std::make_shared<ValidateArguments>();
  return {"Predict what the library will do with each file",
          joined({{{"FILE", "", "Topology or graph files, directories to search for *.xml, or -",
                    &arguments->files}},
                  arguments->release.options("may be repeated"),
                  {{"--complete", "", "Take each file alone, without what detection would fill in",
                    &arguments->complete},
                   {"--against", "NODE", "Merge with live, a node in any form, or each host of a fleet",
                    &arguments->against},
                   {"--fix", "", "Repair, in place, what has one right answer", &arguments->fix}},
                  arguments->settings.options(),
                  arguments->findings.options(),
                  {formatOptionFor(arguments->format, allReportFormats()), outputOption(arguments->output)}}),
          {{"topo validate node.xml", "Check it as NCCL_TOPO_FILE."},
           {"topo validate --strict --for nccl-2.21 --for nccl configs/", "Hold every file to two releases."},
           {"topo validate template.xml --against live", "Check that it fits this node."}},
          [arguments](Remarks& remarks) { return runValidate(*arguments, remarks); },
          [](const auto& input, const auto& file) {
            return std::filesystem::is_directory(input) && !isXmlName(file);
          }};
}

}  // namespace topo
