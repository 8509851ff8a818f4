#pragma once

#include "topo/machine/cann.hpp"

namespace topo {

/// `Ascend910B3` for that or for `910B3`.
std::string fullSocName(std::string_view name);

/// The counts that the profiler's simulator answers with, for the SoCs that it lists.
std::optional<CoreCounts> simulatedCores(std::string_view soc);
/// The listed SoCs whose names are most like `soc`.
std::vector<std::string> socsNear(std::string_view soc);

/// Every pair of counts that a source gives for the SoC; none if it is unknown.
std::vector<CoreCounts> knownCores(std::string_view soc);

}  // namespace topo
