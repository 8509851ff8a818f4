#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace topo {

struct ChildOutcome {
  std::string answer{};
  std::string failure{};  ///< why there is no answer: "crashed (Segmentation fault)"; empty on success
};

/// Runs `work` in a forked child that cannot print, and is killed at the deadline.
ChildOutcome runInChild(const std::function<std::string()>& work, std::chrono::milliseconds timeout);

}  // namespace topo
