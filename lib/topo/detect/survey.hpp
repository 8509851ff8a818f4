#pragma once

#include <functional>

#include <algorithm>
#include "topo/base/error.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

struct ProbeChoice {
  const std::vector<const Probe*>& named;  ///< none means all
  bool asksSecondOpinions = false;

  bool names(const Probe& probe) const { return std::ranges::count(named, &probe) > 0; }
  /// Whether it is asked even if the probes before it have left no gap.
  bool isDue(const Probe& probe) const;
};

/// Starts all of a vendor's libraries that are sure to be asked. They take far longer than sysfs, and so run
/// beside it and one another.
void startProbes(const Machine& machine, std::uint32_t vendor, const ProbeChoice& choice);

/// Joins what several probes say of the same devices, by address. The first to state a fact wins.
class ProbeSurvey {
 public:
  ProbeSurvey(const Machine& machine, const ProbeChoice& choice, Remarks& remarks)
      : machine_(machine), choice_(choice), remarks_(remarks) {}

  /// Asks a vendor's chosen probes in turn, and remarks on their failures. A probe that only fills gaps is
  /// left alone if `isComplete` holds of every device.
  void askAbout(std::uint32_t vendor, const std::function<bool(const ProbedDevice&)>& isComplete);
  const std::map<BusId, ProbedDevice>& devices() const { return devices_; }
  /// Whether the probes gave every device a number of its own.
  bool isNumbered() const;

 private:
  void ask(const Probe& probe);

  const Machine& machine_;
  ProbeChoice choice_;
  Remarks& remarks_;
  std::map<BusId, ProbedDevice> devices_;
};

}  // namespace topo
