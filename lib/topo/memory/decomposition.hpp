#pragma once

#include <map>
#include <optional>

#include "topo/base/error.hpp"
#include "topo/memory/trace.hpp"

namespace topo {

/// `--at`: each device's own peak, the end of the trace, or a timestamp in the dump's unit.
struct Instant {
  enum class Kind : std::uint8_t { Peak, End, Time };
  Kind kind = Kind::Peak;
  std::int64_t time = 0;

  /// Anything but `peak`, `end` or a whole number is an Error.
  static Instant parse(std::string_view text);
};

/// The bytes of the blocks at and below one part of an owner's path.
struct OwnerNode {
  std::string name{};
  std::int64_t bytes = 0;
  std::vector<OwnerNode> children{};  ///< largest first
};

struct PoolUsage {
  std::int64_t peak = 0;
  std::int64_t peakTime = 0;
  std::int64_t end = 0;
};

struct DeviceDecomposition {
  std::string device;
  std::int64_t time = 0;
  OwnerNode driver{};  ///< the device's total
  OwnerNode pooled{};  ///< lies inside the driver's blocks, and must never be added to them
  std::map<std::string, PoolUsage> pools{};
};

struct Decomposition {
  Instant instant;
  std::vector<DeviceDecomposition> devices{};
  std::int64_t firstTime = 0;
  std::int64_t lastTime = 0;
  std::size_t unmatchedFrees = 0;
  std::size_t repeatedRows = 0;
  std::size_t missingFrees = 0;  ///< an address was allocated again while its block was alive
};

/// A block counts from its allocation up to, and not including, its free. A device's peak is the driver's;
/// where that lasts, the moment in it when the pools hold most.
Decomposition decompose(Trace trace, Instant instant);

}  // namespace topo
