#include "topo/detect/survey.hpp"

#include <algorithm>
#include <set>

namespace topo {

bool ProbeSurvey::wasNamed(Probe probe) const {
  return std::find(chosen_.begin(), chosen_.end(), probe) != chosen_.end();
}

bool ProbeSurvey::isNumbered() const {
  std::set<std::int64_t> indices;
  for (const auto& [id, device] : devices_) {
    if (device.index) indices.insert(*device.index);
  }
  return indices.size() == devices_.size();
}

void ProbeSurvey::ask(Probe probe) {
  if (!chosen_.empty() && !wasNamed(probe)) return;
  const auto title = infoOf(probe).title;
  const auto& report = machine_.report(probe);
  if (!report) {
    if (wasNamed(probe))
      remarks_.push_back(fmt::format("{} was not asked: no vendor library is loaded under --sysroot", title));
    return;
  }
  if (report->devices.empty()) {
    remarks_.push_back(
        fmt::format("{} {}", title, report->failure.empty() ? "found no device" : report->failure));
  }
  for (const auto& device : report->devices)
    devices_.try_emplace(device.id, device).first->second.completeFrom(device);
}

}  // namespace topo
