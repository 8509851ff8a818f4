#pragma once

#include <functional>

#include "topo/base/error.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

struct ProbeChoice {
  const std::vector<const Probe*>& named;  ///< none means all
  bool asksSecondOpinions = false;
};

/// Joins what several probes say of the same devices, by address. The first to state a fact wins.
class ProbeSurvey {
 public:
  ProbeSurvey(const Machine& machine, const ProbeChoice& choice, Remarks& remarks)
      : machine_(machine),
        chosen_(choice.named),
        asksSecondOpinions_(choice.asksSecondOpinions),
        remarks_(remarks) {}

  /// Asks a vendor's chosen probes in turn, and remarks on their failures. A probe that only fills gaps is
  /// left alone if `isComplete` holds of every device.
  void askAbout(std::uint32_t vendor, const std::function<bool(const ProbedDevice&)>& isComplete);
  const std::map<BusId, ProbedDevice>& devices() const { return devices_; }
  /// Whether the probes gave every device a number of its own.
  bool isNumbered() const;

 private:
  void ask(const Probe& probe);
  bool wasNamed(const Probe& probe) const;

  const Machine& machine_;
  const std::vector<const Probe*>& chosen_;
  bool asksSecondOpinions_;
  Remarks& remarks_;
  std::map<BusId, ProbedDevice> devices_;
};

}  // namespace topo
