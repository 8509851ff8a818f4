#pragma once

#include "command.hpp"

namespace topo {

/// Parses the command line and runs the command that it names, or prints help. Misuse is an Error.
ExitStatus runCommandLine(int argc, char** argv);

}  // namespace topo
