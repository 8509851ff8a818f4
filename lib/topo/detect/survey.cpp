#include "topo/detect/survey.hpp"

#include <algorithm>
#include <set>

namespace topo {

bool ProbeChoice::isDue(const Probe& probe) const {
  if (!named.empty()) return names(probe) && probe.use != Probe::Use::Memory;
  return probe.use == Probe::Use::Topology || (probe.listsDevices() && asksSecondOpinions);
}

void startProbes(const Machine& machine, std::uint32_t vendor, const ProbeChoice& choice) {
  for (const auto& probe : allProbes()) {
    if (probe.vendor == vendor && choice.isDue(probe)) machine.prepare(probe);
  }
}

bool ProbeSurvey::isNumbered() const {
  std::set<std::int64_t> indices;
  for (const auto& [id, device] : devices_) {
    if (device.index) indices.insert(*device.index);
  }
  return indices.size() == devices_.size();
}

void ProbeSurvey::askAbout(std::uint32_t vendor, const std::function<bool(const ProbedDevice&)>& isComplete) {
  for (const auto& probe : allProbes()) {
    if (probe.vendor != vendor || probe.use == Probe::Use::Memory) continue;
    const bool hasGaps =
        devices_.empty() || !std::all_of(devices_.begin(), devices_.end(),
                                         [&](const auto& entry) { return isComplete(entry.second); });
    if (choice_.isDue(probe) || (hasGaps && choice_.named.empty())) ask(probe);
  }
}

void ProbeSurvey::ask(const Probe& probe) {
  const auto title = probe.title;
  const auto& report = machine_.report(probe);
  if (!report) {
    if (choice_.names(probe)) remarks_.push_back(fmt::format("{} {}", title, kNotAsked));
    return;
  }
  // A node need not have a library that only repeats what the kernel has told.
  const bool isSpare = report->isAbsent && !devices_.empty() && probe.listsDevices() && !choice_.names(probe);
  if (report->devices.empty() && !isSpare) {
    remarks_.push_back(
        fmt::format("{} {}", title, report->failure.empty() ? "found no device" : report->failure));
  }
  for (const auto& device : report->devices)
    devices_.try_emplace(device.id, device).first->second.completeFrom(device);
}

}  // namespace topo
