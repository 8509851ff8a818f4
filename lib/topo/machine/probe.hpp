#pragma once

#include <span>
#include <string_view>

#include "topo/machine/accelerator.hpp"

namespace topo {

class Machine;

/// A source of facts about one vendor's accelerators: the kernel's files, or the vendor's library.
struct Probe {
  enum class Use : std::uint8_t {
    Topology,
    /// It repeats what the kernel tells and adds the state of the moment, so a topology needs it only to fill
    /// gaps.
    SecondOpinion,
    /// Slow to start, so it is asked only for what the probes before it left unknown.
    TopologyGaps,
    Memory,
  };

  std::string_view name;   ///< for `--probe` and in snapshots
  std::string_view title;  ///< in messages
  std::uint32_t vendor;
  Use use;
  /// Asks the library, in a child process; throws if it cannot.
  ProbeReport (*askLibrary)() = nullptr;
  ProbeReport (*readKernel)(const Machine& machine) = nullptr;
  /// With which status the library refuses to start if its driver is not loaded, and if that is of another
  /// release.
  std::optional<int> statusWithoutDriver{};
  std::optional<int> statusOfMismatch{};

  /// Whether it should list each device of its vendor that a job could use.
  bool listsDevices() const { return use == Use::Topology || use == Use::SecondOpinion; }
};

/// Completes a sentence that starts with the title of a probe that has no report.
inline constexpr std::string_view kNotAsked = "was not asked: no vendor library is loaded for a tree";

/// In order of priority: where two of a vendor's probes disagree, the earlier one counts.
std::span<const Probe> allProbes();

/// The probe that reads the kernel's own account of a vendor's devices, if there is one.
const Probe* kernelProbeOf(std::uint32_t vendor);

/// An unknown name is an Error that lists the known ones.
const Probe& probeNamed(std::string_view name);

}  // namespace topo
