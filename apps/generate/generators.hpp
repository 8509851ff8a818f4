#pragma once

#include "command.hpp"

namespace topo {

std::string manPage(const std::vector<Command>& commands);
std::string bashCompletion(const std::vector<Command>& commands);
std::string zshCompletion(const std::vector<Command>& commands);
/// For editors: the names and nesting of the schema table, and the shapes of its values.
std::string xmlSchema();

}  // namespace topo
