#pragma once

// MemScope's rules for who owns a block, as a path such as `PTA@model@weight`.

#include <optional>
#include <string>
#include <string_view>

namespace topo {

/// The driver's blocks. Every other pool on a device lies inside them.
inline constexpr std::string_view kDriverPool = "HAL";
inline constexpr std::string_view kTorchPool = "PTA";
/// What a block that is exactly `PTA` becomes once ATen touches it.
inline constexpr std::string_view kAtenOwner = "PTA@ops@aten";

/// The owner of a block whose row records none: `CANN@<module>` for the driver's, else its pool.
std::string derivedOwner(std::string_view pool, std::optional<int> module);

/// Whether an ACCESS row, by its operator's name and its `type`, is ATen's and not ATB's.
bool isAtenAccess(std::string_view name, std::string_view type);

}  // namespace topo
