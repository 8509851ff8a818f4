#include "command.hpp"

namespace topo {

std::vector<Command> allCommands() {
  return {detectCommand(), dumpCommand(), trimCommand()};
}

}  // namespace topo
