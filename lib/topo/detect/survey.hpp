#pragma once

#include "topo/base/error.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

/// Joins what several probes say of the same devices, by address. The first to state a fact wins.
class ProbeSurvey {
 public:
  /// Only `chosen` probes will be asked, or all if there are none.
  ProbeSurvey(const Machine& machine, const std::vector<Probe>& chosen, Remarks& remarks)
      : machine_(machine), chosen_(chosen), remarks_(remarks) {}

  /// Asks a probe if it was chosen, and remarks on its failure.
  void ask(Probe probe);
  bool wasNamed(Probe probe) const;
  const std::map<BusId, ProbedDevice>& devices() const { return devices_; }
  /// Whether the probes gave every device a number of its own.
  bool isNumbered() const;

 private:
  const Machine& machine_;
  const std::vector<Probe>& chosen_;
  Remarks& remarks_;
  std::map<BusId, ProbedDevice> devices_;
};

}  // namespace topo
