#pragma once

#include <functional>
#include <string>
#include <vector>

#include "topo/plan/plan.hpp"

namespace topo {

/// Single failures of one kind that cost the same.
struct FailureClass {
  enum class Kind : std::uint8_t {
    Nic,
    GpuLink,
    SwitchLink,
    // A PCIe link has trained to half of its lanes, which the library does not see.
    GpuDegraded,
    NicDegraded,
    SwitchDegraded,
    // Its maximum is halved, and the library plans by that.
    GpuSlot,
    NicSlot,
    SwitchSlot,
  };

  Kind kind;
  std::vector<double> allReduce;       ///< GB/s that are left, for each size of job; 0 if it cannot run
  std::vector<std::string> devices{};  ///< each as `--without`, `--degrade` or `--set` takes it
};

/// Is told how many failures have been planned, by one thread at a time.
using FailureProgress = std::function<void(std::size_t done)>;

/// Plans the loss of each NIC, of each GPU link, and of half the lanes of each PCIe link, for the jobs of
/// these plans of the subject. The costliest come first.
std::vector<FailureClass> rankFailures(const PlanSubject& subject, const std::vector<const Plan*>& plans,
                                       const FailureProgress& progress = {});

}  // namespace topo
