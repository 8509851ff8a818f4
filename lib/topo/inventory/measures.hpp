#pragma once

#include <string>

#include "topo/findings/difference_kind.hpp"

namespace topo {

/// Whether two amounts differ by more than sound hosts do.
bool differBy(const Measure& measure, std::int64_t one, std::int64_t other);

/// `192 GiB`, `unlimited` or `9000`.
std::string amountText(const Measure& measure, std::int64_t amount);

}  // namespace topo
