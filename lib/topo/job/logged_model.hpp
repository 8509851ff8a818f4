#pragma once

#include <optional>
#include <string>

#include "topo/job/job_log.hpp"

namespace topo {

/// The bus bandwidth that a collective should reach at large sizes.
struct ModelledBandwidth {
  double gigabytes;
  std::string source;  ///< completes "modelled by"
  bool isCertain = true;
};

/// Whether it runs on the rings, or for an all-reduce on whichever graph is fastest.
bool isModelled(std::string_view collective);

/// By the graphs of the job's largest communicator; nothing if the log lacks them.
std::optional<ModelledBandwidth> modelByLog(const JobLog& job, std::string_view collective);

}  // namespace topo
