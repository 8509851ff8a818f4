#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "topo/loader/tuning_rules.hpp"

namespace topo {

/// Reads NCCL_ALGO or NCCL_PROTO, and sets `allowed` if any of its lists applies to an all-reduce. Returns
/// the first word that the release does not know.
std::optional<std::string> readChoiceLists(std::string_view value, const TuningRules& rules,
                                           std::optional<std::set<Algorithm>>& allowed);
std::optional<std::string> readChoiceLists(std::string_view value, const TuningRules& rules,
                                           std::optional<std::set<Protocol>>& allowed);

}  // namespace topo
