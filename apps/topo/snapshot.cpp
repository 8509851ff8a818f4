#include "arguments.hpp"
#include "console.hpp"
#include "topo/anonymize/machine.hpp"
#include "topo/api/capture.hpp"
#include "topo/loader/settings.hpp"

namespace topo {
namespace {

struct SnapshotArguments {
  MachineArguments machine;
  bool anonymize = false;
  std::optional<std::string> output;
};

ExitStatus runSnapshot(const SnapshotArguments& arguments, Remarks& remarks) {
  const auto node = arguments.machine.open(remarks);
  const auto& machine = node.requireMachine("a snapshot");
  const auto snapshot = captureMachine(arguments.anonymize ? anonymousMachine(machine) : machine, remarks);
  flushRemarks(remarks);
  Output(arguments.output).finish(snapshot.json());
  return ExitStatus::Clean;
}

}  // namespace

Command snapshotCommand() {
  const auto arguments = std::make_shared<SnapshotArguments>();
  return {"Record all that detect and check read, as one file",
          joined({arguments->machine.options(),
                  {{"--anonymize", "", "Replace the names of hosts and users, paths, GUIDs and MAC addresses",
                    &arguments->anonymize},
                   outputOption(arguments->output)}}),
          {{"topo snapshot --anonymize -o report.json", "Make a file to attach to a bug report."},
           {"topo detect --sysroot report.json", "Replay it anywhere."}},
          [arguments](Remarks& remarks) { return runSnapshot(*arguments, remarks); },
          [](const auto& /*snapshot*/, const auto& /*file*/) { return true; }};
}

}  // namespace topo
