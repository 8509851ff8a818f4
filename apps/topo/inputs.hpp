#pragma once

#include <string>
#include "command.hpp"

namespace topo {

/// Whether the option's values are paths that the command reads.
bool namesInput(const Option& option);

/// Throws an Error if writing to `output` would destroy what the command reads as `input`: a file, standard
/// input or a directory of files.
void refuseToReplace(const Command& command, const std::string& input, const std::string& output);

}  // namespace topo
