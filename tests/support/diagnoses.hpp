#pragma once

#include <string>

#include "support/run.hpp"

namespace topo::test {

/// `topo log` of a text, as JSON.
inline nlohmann::json diagnosisOf(const std::string& log, Exit demanded = Exit::Clean) {
  return run(demanded, "log - -f json", log).json();
}

/// Its findings, as `severity rule` lines.
inline std::string rulesFor(const std::string& log, Exit demanded = Exit::Clean) {
  return rulesIn(diagnosisOf(log, demanded));
}

}  // namespace topo::test
