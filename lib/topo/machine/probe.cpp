#include "topo/machine/probe.hpp"

#include <array>

#include "topo/base/error.hpp"
#include "topo/base/pci_ids.hpp"
#include "topo/base/text.hpp"
#include "topo/machine/sysfs/kfd.hpp"
#include "topo/machine/vendors/queries.hpp"

namespace topo {
namespace {

// KFD comes before ROCm-SMI and AMD SMI, which read the same files: some of their releases miss partitions,
// and all report XGMI as PCIe when a container hides other GPUs.
constexpr auto kProbes = std::to_array<Probe>({
    {"kfd", "KFD", kAmdVendor, Probe::Use::Topology, nullptr, readKfd},
    {"rocm-smi", "ROCm-SMI", kAmdVendor, Probe::Use::Topology, queryRocmSmi},
    {"amd-smi", "AMD SMI", kAmdVendor, Probe::Use::SecondOpinion, queryAmdSmi, nullptr, 34},
    {"hip", "HIP", kAmdVendor, Probe::Use::TopologyGaps, queryHip},
    {"nvml", "NVML", kNvidiaVendor, Probe::Use::Topology, queryNvml, nullptr, 9, 18},
    {"dcmi", "DCMI", kHuaweiVendor, Probe::Use::Topology, queryDcmi},
    {"acl", "the ACL runtime", kHuaweiVendor, Probe::Use::TopologyGaps, queryAcl},
    {"nvml-memory", "NVML", kNvidiaVendor, Probe::Use::Memory, queryNvmlMemory},
    {"dcmi-memory", "DCMI", kHuaweiVendor, Probe::Use::Memory, queryDcmiMemory},
});

}  // namespace

std::span<const Probe> allProbes() {
  return kProbes;
}

const Probe* kernelProbeOf(std::uint32_t vendor) {
  for (const auto& probe : kProbes) {
    if (probe.vendor == vendor && probe.readKernel != nullptr) return &probe;
  }
  return nullptr;
}

const Probe& probeNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& probe : kProbes) {
    if (probe.name == name) return probe;
    if (probe.use != Probe::Use::Memory) names.emplace_back(probe.name);
  }
  throw Error("unknown probe \"{}\"; the probes are {}", name, listed(names, names.size()));
}

}  // namespace topo
