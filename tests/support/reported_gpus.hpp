#pragma once

#include <fmt/format.h>

#include "support/run.hpp"

namespace topo::test {

/// A snapshot of four NVIDIA GPUs, with an answer of NVML's that a test can change.
class ReportedGpus {
 public:
  explicit ReportedGpus(const std::string& deviceId = kNvidiaGpu.device) {
    FakeMachine machine;
    machine.addNode({kNvidiaGpu.classCode, kNvidiaGpu.vendor, deviceId});
    snapshot_ = run("snapshot " + machine.root()).json();
    for (int index = 0; index < 4; ++index) {
      gpus_.push_back(
          {{"busid", fmt::format("0000:{}3:00.0", index + 1)}, {"index", index}, {"capability", 90}});
      setLinks(index, 18);
    }
  }

  nlohmann::json& operator[](int index) { return gpus_[index]; }
  nlohmann::json& snapshot() { return snapshot_; }

  void setLinks(int index, int up) {
    gpus_[index].update(
        {{"links", {{{"count", up}, {"kind", "switch"}}}}, {"links_present", 18}, {"links_up", up}});
  }

  std::string text() {
    snapshot_["vendors"]["nvml"] = nlohmann::json{{"devices", gpus_}, {"failure", ""}}.dump();
    return snapshot_.dump();
  }

  std::string check(Exit demanded, const std::string& arguments = "") {
    return run(demanded, "check - " + arguments, text()).out;
  }

 private:
  nlohmann::json snapshot_;
  nlohmann::json gpus_;
};

}  // namespace topo::test
