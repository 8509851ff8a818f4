#pragma once

#include <string>
#include <vector>

#include "topo/base/error.hpp"
#include "topo/job/job_log.hpp"

namespace topo {

struct ReadLogs {
  JobLog job;
  std::vector<std::string> troubles{};  ///< why a file could not be used
};

/// Reads files, directories of them, and `-`, as the logs of one job. Nothing of use in any is an Error.
ReadLogs readLogs(const std::vector<std::string>& operands, Remarks& remarks);

}  // namespace topo
