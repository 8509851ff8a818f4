#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/base/bus_id.hpp"
#include "topo/base/vendor.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

// What this process has in /dev.

enum class Confinement : std::uint8_t { Unknown, None, Job, Container };
/// It is only a hint, since a launcher may leave no mark.
Confinement readConfinement(const Machine& machine);

enum class Access : std::uint8_t { Unknown, Allowed, Denied, Absent };
/// Whether this process may open the device file of that name.
Access readAccess(const Machine& machine, const std::string& name);

/// The names in /dev; nothing if the machine does not show them, as a tree seldom does.
std::optional<std::vector<std::string>> listDeviceFiles(const Machine& machine);
/// Whether a name there is that of one of a vendor's devices, as `nvidia3` is.
bool isDeviceFileOf(const Vendor& vendor, std::string_view name);

/// 3 for /dev/nvidia3. It follows neither the bus nor NVML.
std::optional<std::int64_t> readDeviceMinor(const Machine& machine, BusId id);

/// These two give nothing if the machine does not show its /dev.
std::optional<bool> hasDeviceFile(const Machine& machine, std::string_view name);
/// Whether there is a channel through which GPUs of different hosts can share their memory.
std::optional<bool> hasImexChannel(const Machine& machine);

}  // namespace topo
