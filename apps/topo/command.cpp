#include "command.hpp"

#include <array>

namespace topo {
namespace {

struct CommandEntry {
  std::string_view name;
  Command (*make)();
};

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"detect", detectCommand},
    {"dump", dumpCommand},
    {"trim", trimCommand},
    {"validate", validateCommand},
    {"graph-load", graphLoadCommand},
    {"plan", planCommand},
    {"log", logCommand},
    {"diff", diffCommand},
    {"check", checkCommand},
    {"bind", bindCommand},
    {"snapshot", snapshotCommand},
    {"memory", memoryCommand},
    {"explain", explainCommand},
});

Command make(const CommandEntry& entry) {
  auto command = entry.make();
  command.name = entry.name;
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
