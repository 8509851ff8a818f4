#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"

namespace topo {

enum class PeerKind : std::uint8_t { Device, Switch, Cpu, Sio, UnifiedBus };

/// The links from an accelerator to one peer.
struct ProbedLink {
  std::optional<BusId> target{};  ///< a switch may have no address
  int count = 1;
  PeerKind kind = PeerKind::Device;
  std::optional<std::int64_t> megabytes{};  ///< per second, of each link

  friend bool operator==(const ProbedLink&, const ProbedLink&) = default;
};

struct ProcessMemory {
  std::int64_t pid = 0;
  std::optional<std::int64_t> bytes{};
};

/// What one source knows of a GPU, a partition or an NPU.
struct ProbedDevice {
  BusId id;
  std::optional<std::int64_t> index{};  ///< the source's own number for it
  std::optional<std::int64_t> computeUnits{};
  std::optional<std::int64_t> capability{};  ///< 10 x major + minor
  std::optional<std::int64_t> features{};    ///< HIP's `arch` bits
  std::optional<std::int64_t> c2cCount{};
  std::optional<std::int64_t> c2cMegabytes{};
  std::optional<std::int64_t> c2cPresent{};  ///< of which `c2cCount` are up
  std::optional<std::int64_t> recovery{};    ///< that the driver asks for, in NVML's numbers
  std::optional<std::int64_t> aiCores{};
  std::optional<std::int64_t> vectorCores{};
  std::optional<std::int64_t> coresOfChip{};  ///< AI cores, as the management library has them
  std::optional<std::int64_t> linksPresent{};
  std::optional<std::int64_t> linksUp{};      ///< or asleep
  std::optional<std::int64_t> fabricState{};  ///< these three in NVML's numbers
  std::optional<std::int64_t> fabricStatus{};
  std::optional<std::int64_t> fabricHealth{};
  std::optional<std::int64_t> peersWithoutP2p{};
  std::optional<std::int64_t> busyPercent{};
  std::optional<std::int64_t> uncorrectedErrors{};  ///< of its memory, since the driver was loaded
  std::optional<std::int64_t> correctedErrors{};
  std::optional<std::int64_t> memoryReserved{};  ///< by the driver; not part of `memoryUsed`
  std::optional<std::int64_t> memoryTotal{};     ///< bytes
  std::optional<std::int64_t> memoryUsed{};
  std::optional<std::int64_t> renderNode{};
  std::optional<std::string> firmware{};
  std::optional<std::string> model{};  ///< `gfx942`, `Ascend910B3`
  std::optional<std::string> uniqueId{};
  std::optional<std::string> serial{};
  std::optional<std::string> mode{};    ///< `MIG`
  std::optional<std::string> clique{};  ///< the NVLink domain's UUID, a colon and the clique's number
  /// Why a question went unanswered: `nvmlDeviceGetMemoryInfo returned 4`.
  std::optional<std::string> memoryRefusal{};
  std::optional<std::string> processRefusal{};
  std::optional<std::string> linkRefusal{};
  std::optional<std::vector<ProbedLink>> links{};

  std::vector<ProcessMemory> processes{};

  /// Takes from `other` what is unknown here.
  void completeFrom(const ProbedDevice& other);
};

/// A source's devices, or why it gave none.
struct ProbeReport {
  std::vector<ProbedDevice> devices{};
  std::string failure{};
  bool isAbsent = false;        ///< the failure is only that the library is not there
  std::optional<int> status{};  ///< with which the library refused to start
  int hiddenDevices = 0;        ///< that it knows of, and this process may not use
  int lostDevices = 0;          ///< that it knows of, and that do not answer
};

/// How a report crosses from a child process, and lies in a snapshot.
std::string encodeReport(const ProbeReport& report);
ProbeReport decodeReport(const std::string& text);

}  // namespace topo
