#pragma once

#include <span>
#include <string_view>

#include "topo/machine/accelerator.hpp"

namespace topo {

/// A source of facts about accelerators.
enum class Probe : std::uint8_t { Kfd, RocmSmi, Hip, Nvml, Dcmi, Acl, NvmlMemory, DcmiMemory };

struct ProbeInfo {
  Probe probe;
  std::string_view name;   ///< for `--probe` and in snapshots
  std::string_view title;  ///< in messages
  /// Asks the vendor's library, in a child process; throws if it cannot. None for the kernel's own files.
  std::vector<ProbedDevice> (*query)();
  bool describesTopology = true;
};

std::span<const ProbeInfo> allProbes();
const ProbeInfo& infoOf(Probe probe);
/// An unknown name is an Error that lists the known ones.
Probe probeNamed(std::string_view name);

}  // namespace topo
