#pragma once

#include "topo/machine/machine.hpp"

namespace topo {

struct CoreCounts {
  std::int64_t ai = 0;
  std::int64_t vector = 0;

  friend bool operator==(const CoreCounts&, const CoreCounts&) = default;
};

/// The SoCs that have a platform file.
std::vector<std::string> listPlatformSocs(const Machine& machine);

/// What CANN's installed platform file says of an SoC, if there is one and it states both counts.
std::optional<CoreCounts> readPlatformCores(const Machine& machine, const std::string& soc);

/// Where CANN is, unless ASCEND_HOME_PATH says otherwise.
inline constexpr const char* kDefaultCannHome = "/usr/local/Ascend/ascend-toolkit/latest";

}  // namespace topo
