#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/job/job_report.hpp"
#include "topo/loader/release_choice.hpp"

namespace topo {

struct LogRequest {
  std::vector<std::string> inputs;
  std::optional<std::string> against{};  ///< a node in any form
  std::set<Rule> ignored{};
  ReleaseChoice release{};  ///< for a log that names none
};

JobReport diagnoseLogs(const LogRequest& request, Remarks& remarks);

}  // namespace topo
