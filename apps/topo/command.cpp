#include "command.hpp"

#include <array>

namespace topo {
namespace {

struct CommandEntry {
  std::string_view task;
  std::string_view name;
  Command (*make)();
};

constexpr std::string_view kOfNode = "Look at a node";
constexpr std::string_view kOfFiles = "Write and check the files that the libraries load";
constexpr std::string_view kOfJobs = "Make a job fast";
constexpr std::string_view kOfFleets = "Keep a cluster sound";
constexpr std::string_view kOfHelp = "Learn more";

constexpr auto kCommands = std::to_array<CommandEntry>({
    {kOfNode, "detect", detectCommand},
    {kOfNode, "dump", dumpCommand},
    {kOfNode, "memory", memoryCommand},
    {kOfNode, "snapshot", snapshotCommand},
    {kOfFiles, "trim", trimCommand},
    {kOfFiles, "validate", validateCommand},
    {kOfFiles, "graph-load", graphLoadCommand},
    {kOfJobs, "plan", planCommand},
    {kOfJobs, "log", logCommand},
    {kOfJobs, "bind", bindCommand},
    {kOfFleets, "check", checkCommand},
    {kOfFleets, "diff", diffCommand},
    {kOfFleets, "network", networkCommand},
    {kOfHelp, "explain", explainCommand},
});

Command make(const CommandEntry& entry) {
  auto command = entry.make();
  command.name = entry.name;
  command.task = entry.task;
  return command;
}

}  // namespace

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  commands.reserve(kCommands.size());
  for (const auto& entry : kCommands) commands.push_back(make(entry));
  return commands;
}

std::optional<Command> commandNamed(std::string_view name) {
  for (const auto& entry : kCommands) {
    if (entry.name == name) return make(entry);
  }
  return std::nullopt;
}

}  // namespace topo
