#include "topo/memory/workload.hpp"

#include <algorithm>

#include "topo/base/text.hpp"

namespace topo {
namespace {

std::optional<Workload> slurmJobIn(const std::vector<std::string_view>& path) {
  const auto slurm = std::find_if(path.begin(), path.end(), [](auto part) {
    return part.starts_with("slurm") || part.ends_with("slurmstepd.scope");
  });
  for (auto part = slurm; part != path.end(); ++part) {
    if (part->starts_with("job_")) return Workload{Workload::Kind::SlurmJob, std::string(part->substr(4))};
    // Since Slurm 26.05 an opaque id stands there by default.
    const bool isOpaque = part != slurm && part[-1].ends_with("slurmstepd.scope") && part->starts_with('s') &&
                          *part != "system";
    if (isOpaque) return Workload{Workload::Kind::SlurmJob, std::string(*part)};
  }
  return std::nullopt;
}

std::optional<Workload> podIn(const std::vector<std::string_view>& path) {
  const auto pods =
      std::find_if(path.begin(), path.end(), [](auto part) { return contains(part, "kubepods"); });
  for (auto part = pods; part != path.end(); ++part) {
    const auto slice = part->rfind("-pod");
    if (!part->starts_with("pod") && slice == std::string_view::npos) continue;
    auto uid = std::string(part->substr(part->starts_with("pod") ? 3 : slice + 4));
    uid.erase(std::min(uid.find(".slice"), uid.size()));
    std::replace(uid.begin(), uid.end(), '_', '-');
    return Workload{Workload::Kind::KubernetesPod, uid};
  }
  return std::nullopt;
}

}  // namespace

Workload workloadOf(std::string_view controlGroups) {
  for (const auto find : {slurmJobIn, podIn}) {
    for (const auto line : split(controlGroups, "\n")) {
      if (auto workload = find(split(line, "/"))) return *workload;
    }
  }
  return {};
}

}  // namespace topo
