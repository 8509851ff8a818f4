#include "arguments.hpp"
#include "console.hpp"
#include "topo/api/capture.hpp"
#include "topo/loader/settings.hpp"
#include "topo/machine/anonymize.hpp"

namespace topo {
namespace {

struct SnapshotArguments {
  MachineArguments machine;
  bool anonymize = false;
  std::optional<std::string> output;
};

ExitStatus runSnapshot(const SnapshotArguments& arguments) {
  Remarks remarks;
  const auto snapshot = captureMachine(arguments.machine.open(remarks).requireMachine("a snapshot"), remarks);
  printRemarks(remarks);
  Output(arguments.output)
      .finish(arguments.anonymize ? anonymized(snapshot, settingNames()).json() : snapshot.json());
  return ExitStatus::Clean;
}

}  // namespace

Command snapshotCommand() {
  const auto arguments = std::make_shared<SnapshotArguments>();
  return {"Record all that detect and check read, as one file",
          joined({arguments->machine.options(),
                  {{"--anonymize", "", "Replace host names, GUIDs and MAC addresses", &arguments->anonymize},
                   outputOption(arguments->output)}}),
          {{"topo snapshot --anonymize -o report.json", "Make a file to attach to a bug report."},
           {"topo detect --sysroot report.json", "Replay it anywhere."}},
          [arguments] { return runSnapshot(*arguments); },
          [](const auto& /*snapshot*/, const auto& /*file*/) { return true; }};
}

}  // namespace topo
