#include "topo/machine/probe.hpp"

#include <array>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/vendors/queries.hpp"

namespace topo {
namespace {

constexpr auto kProbes = std::to_array<ProbeInfo>({
    {Probe::Kfd, "kfd", "KFD", nullptr},
    {Probe::RocmSmi, "rocm-smi", "ROCm-SMI", queryRocmSmi},
    {Probe::Hip, "hip", "HIP", queryHip},
    {Probe::Nvml, "nvml", "NVML", queryNvml},
    {Probe::Dcmi, "dcmi", "DCMI", queryDcmi},
    {Probe::Acl, "acl", "the ACL runtime", queryAcl},
    {Probe::NvmlMemory, "nvml-memory", "NVML", queryNvmlMemory, false},
    {Probe::DcmiMemory, "dcmi-memory", "DCMI", queryDcmiMemory, false},
});

}  // namespace

std::span<const ProbeInfo> allProbes() {
  return kProbes;
}

const ProbeInfo& infoOf(Probe probe) {
  return kProbes.at(static_cast<std::size_t>(probe));
}

Probe probeNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& info : kProbes) {
    if (info.name == name) return info.probe;
    if (info.describesTopology) names.emplace_back(info.name);
  }
  throw Error("unknown probe \"{}\"; the probes are {}", name, listed(names, names.size()));
}

}  // namespace topo
