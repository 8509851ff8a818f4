#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "topo/job/job_log.hpp"
#include "topo/job/log_line.hpp"

namespace topo {

/// Finds the host of each message, although other output may be glued to the front of its name.
class HostTable {
 public:
  /// The reference holds until `finish`.
  HostLog& hostOf(const LogLine& line);
  /// By name, without the names that damaged lines have made up.
  std::vector<HostLog> finish();

 private:
  bool isFragment(const HostLog& host) const;

  std::map<std::string, HostLog, std::less<>> hosts_;
  HostLog* last_ = nullptr;
};

}  // namespace topo
