#include "command.hpp"

namespace topo {

std::vector<Command> allCommands() {
  return {detectCommand(), dumpCommand(),  trimCommand(),     validateCommand(), graphLoadCommand(),
          diffCommand(),   checkCommand(), snapshotCommand(), memoryCommand(),   explainCommand()};
}

}  // namespace topo
