#pragma once

#include <chrono>

#include "topo/machine/source/child_process.hpp"
#include "topo/machine/source/tree_source.hpp"

namespace topo {

inline constexpr std::chrono::seconds kDefaultProbeTimeout{10};

/// The machine that topo runs on: its files, and also its CPU, environment and vendor libraries.
class LiveSource : public TreeSource {
 public:
  explicit LiveSource(std::chrono::milliseconds probeTimeout)
      : TreeSource("/"), probeTimeout_(probeTimeout) {}
  Answer ask(Topic topic, const std::string& subject) override;
  void prepare(Topic topic, const std::string& subject) override;

 private:
  std::string reportOf(const std::string& probe);

  std::chrono::milliseconds probeTimeout_;
  std::map<std::string, ChildProcess> running_;  ///< by the name of the probe
};

}  // namespace topo
