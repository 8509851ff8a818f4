#pragma once

#include <sys/types.h>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include "topo/base/file.hpp"

namespace topo {

struct ChildOutcome {
  std::string answer{};
  std::string failure{};  ///< why there is no answer: "crashed (Segmentation fault)"; empty on success
};

/// Runs `work` in a forked child that cannot print, beside this process and any other child. It is killed at
/// the deadline, or with this object.
class ChildProcess {
 public:
  ChildProcess(const std::function<std::string()>& work, std::chrono::milliseconds timeout);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Waits for it; only once.
  ChildOutcome finish();

 private:
  std::chrono::milliseconds timeout_;
  std::chrono::steady_clock::time_point deadline_;
  std::optional<Descriptor> pipe_;
  pid_t child_ = -1;
  std::string failureToStart_;
};

}  // namespace topo
