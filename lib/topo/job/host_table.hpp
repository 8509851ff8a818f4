#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "topo/job/job_log.hpp"
#include "topo/job/log_line.hpp"

namespace topo {

/// The hosts that a log's lines name. Some of those names are damaged: other output is glued to their front,
/// or their start is cut off.
class HostTable {
 public:
  /// The reference holds until `finish`.
  HostLog& hostOf(const LogLine& line);
  /// By name, without the damaged ones. Their warnings go to the hosts that they are taken for.
  std::vector<HostLog> finish();

 private:
  std::unordered_map<std::string, HostLog> hosts_;
  HostLog* last_ = nullptr;
};

}  // namespace topo
