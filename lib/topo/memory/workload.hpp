#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace topo {

/// The job or pod that a process belongs to.
struct Workload {
  enum class Kind : std::uint8_t { SlurmJob, KubernetesPod, None };

  Kind kind = Kind::None;
  std::string id{};  ///< a job's number or opaque id, or a pod's uid: the paths never hold a pod's name

  friend std::strong_ordering operator<=>(const Workload&, const Workload&) = default;
};

/// From the text of /proc/PID/cgroup, in either version. A job inside a pod counts as the job.
Workload workloadOf(std::string_view controlGroups);

}  // namespace topo
