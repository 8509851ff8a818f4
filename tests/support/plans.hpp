#pragma once

#include <string>

#include "support/gpu_boards.hpp"
#include "support/run.hpp"

namespace topo::test {

inline const Board kMeshBoard{};
inline const Board kSwitchBoard{Board::Wiring::NvSwitch};

/// `topo plan` of a file, as JSON.
inline nlohmann::json planOf(const std::string& xml, const std::string& arguments = "") {
  return run("plan - -f json " + arguments, xml).json();
}

}  // namespace topo::test
