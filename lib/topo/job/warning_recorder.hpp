#pragma once

#include <map>
#include <string>

#include "topo/job/job_log.hpp"

namespace topo {

/// Files the library's warnings with their hosts, and follows what becomes of each process after one.
class WarningRecorder {
 public:
  LoggedWarning& take(const LogLine& line, HostLog& host, Evidence evidence);

  /// Whether other messages are of interest at all, which on most lines they are not.
  bool isFollowing() const { return !troubled_.empty(); }
  /// `init.cc:82 -> 3`, which the library logs as it hands an error up to the caller.
  void takeReturnOfError(const LogLine& line, HostLog& host, const Evidence& evidence);
  void takeOtherMessage(const LogLine& line, HostLog& host);

  /// Marks the warnings after which a process has returned an error and got no further.
  void finish();

 private:
  struct Trouble {
    std::map<std::uint32_t, LoggedWarning*> lastOfThread{};  ///< if that was the thread's last message
    std::set<LoggedWarning*> returned{};
  };
  std::map<std::pair<HostLog*, std::uint32_t>, Trouble> troubled_;
};

}  // namespace topo
