#include "topo/detect/survey.hpp"

#include <algorithm>
#include <set>

namespace topo {

bool ProbeSurvey::wasNamed(const Probe& probe) const {
  return std::find(chosen_.begin(), chosen_.end(), &probe) != chosen_.end();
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
    const bool isDue = probe.use == Probe::Use::Topology || (probe.listsDevices() && asksSecondOpinions_);
    if (isDue || hasGaps || wasNamed(probe)) ask(probe);
  }
}

void ProbeSurvey::ask(const Probe& probe) {
  if (!chosen_.empty() && !wasNamed(probe)) return;
  const auto title = probe.title;
  const auto& report = machine_.report(probe);
  if (!report) {
    if (wasNamed(probe))
      remarks_.push_back(fmt::format("{} was not asked: no vendor library is loaded under --sysroot", title));
    return;
  }
  // A node need not have a library that only repeats what the kernel has told.
  const bool isSpare = report->isAbsent && !devices_.empty() && probe.listsDevices() && !wasNamed(probe);
  if (report->devices.empty() && !isSpare) {
    remarks_.push_back(
        fmt::format("{} {}", title, report->failure.empty() ? "found no device" : report->failure));
  }
  for (const auto& device : report->devices)
    devices_.try_emplace(device.id, device).first->second.completeFrom(device);
}

}  // namespace topo
